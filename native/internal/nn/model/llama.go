package model

import (
	"cmp"

	"lbc/native/internal/nn/backend"
	"lbc/native/internal/nn/graph"
)

// llamaConfig describes Llama, Llama 3 and SmolLM2, and the Qwen models that build on them.
type llamaConfig struct {
	Vocabulary     int         `json:"vocab_size"`
	Context        int         `json:"max_position_embeddings"`
	Layers         int         `json:"num_hidden_layers"`
	Hidden         int         `json:"hidden_size"`
	Inner          int         `json:"intermediate_size"`
	Heads          int         `json:"num_attention_heads"`
	KeyValueHeads  int         `json:"num_key_value_heads"`
	HeadSize       int         `json:"head_dim"`
	Activation     string      `json:"hidden_act"`
	Epsilon        float32     `json:"rms_norm_eps"`
	RopeBase       float64     `json:"rope_theta"`
	RopePartial    float64     `json:"partial_rotary_factor"`
	RopeScaling    *ropeConfig `json:"rope_scaling"`
	RopeParameters *ropeConfig `json:"rope_parameters"`
	AttentionBias  bool        `json:"attention_bias"`
	MLPBias        bool        `json:"mlp_bias"`
	SlidingWindow  bool        `json:"use_sliding_window"`
	Tied           bool        `json:"tie_word_embeddings"`

	// inputBias gives the query, key and value a bias, and headNorms norms each query and key head.
	inputBias, headNorms bool
}

type llamaLayer struct {
	attentionNorm, queryNorm, keyNorm, mlpNorm *backend.Norm
	queryKeyValue, output, gateUp, down        *graph.Linear
}

func llama(l *loader) error {
	c := llamaConfig{Context: 2048}
	if err := c.read(l); err != nil {
		return err
	}
	c.declare(l)
	return nil
}

func (c *llamaConfig) read(l *loader) (err error) {
	c.Activation, c.Epsilon, c.RopeBase = "silu", 1e-6, 10000
	if err := l.decode(c); err != nil {
		return err
	}
	if c.Activation != "silu" {
		return unsupported("hidden_act", c.Activation)
	}
	if c.SlidingWindow {
		return unsupported("use_sliding_window", true)
	}
	heads := graph.Heads{Query: c.Heads, KeyValue: cmp.Or(c.KeyValueHeads, c.Heads), Size: c.HeadSize}
	if err := l.setShape(shape{c.Layers, c.Context, c.Vocabulary, c.Hidden, c.Inner, heads}); err != nil {
		return err
	}
	rope := cmp.Or(c.RopeScaling, c.RopeParameters, &ropeConfig{})
	rope.Base, rope.Partial = cmp.Or(rope.Base, c.RopeBase), cmp.Or(rope.Partial, c.RopePartial)
	l.Rotary, err = rope.rotary(l.Heads.Size)
	return err
}

func (c *llamaConfig) declare(l *loader) {
	embedding := l.embedding("model.embed_tokens", c.Vocabulary, c.Hidden, c.Tied)
	queries, keys := l.Heads.QueryWidth(), l.Heads.KeyWidth()
	layers := make([]llamaLayer, c.Layers)
	for i := range layers {
		b := l.block("model.layers", i)
		layers[i] = llamaLayer{
			attentionNorm: b.norm("input_layernorm", c.Hidden, c.Epsilon, false),
			queryKeyValue: b.linear(c.Hidden, c.AttentionBias || c.inputBias,
				b.part("self_attn.q_proj", queries), b.part("self_attn.k_proj", keys), b.part("self_attn.v_proj", keys)),
			output:  b.linear(queries, c.AttentionBias, b.part("self_attn.o_proj", c.Hidden)),
			mlpNorm: b.norm("post_attention_layernorm", c.Hidden, c.Epsilon, false),
			gateUp:  b.linear(c.Hidden, c.MLPBias, b.part("mlp.gate_proj", c.Inner), b.part("mlp.up_proj", c.Inner)),
			down:    b.linear(c.Inner, c.MLPBias, b.part("mlp.down_proj", c.Hidden)),
		}
		if c.headNorms {
			layers[i].queryNorm = b.norm("self_attn.q_norm", l.Heads.Size, c.Epsilon, false)
			layers[i].keyNorm = b.norm("self_attn.k_norm", l.Heads.Size, c.Epsilon, false)
		}
	}
	finalNorm := l.norm("model.norm", c.Hidden, c.Epsilon, false)
	l.head(embedding, c.Tied)

	l.Forward = func(g *graph.Builder) graph.Value {
		hidden := g.Embed(embedding)
		for i, layer := range layers {
			projected := g.Linear(g.Normalize(hidden, layer.attentionNorm), layer.queryKeyValue)
			if c.headNorms {
				projected = g.NormalizeHeads(projected, layer.queryNorm, layer.keyNorm)
			}
			hidden = g.AddLinear(hidden, g.Attend(g.Rotate(projected), i), layer.output)

			gateUp := g.Linear(g.Normalize(hidden, layer.mlpNorm), layer.gateUp)
			hidden = g.AddLinear(hidden, g.Activate(gateUp, backend.GatedSiLU), layer.down)
		}
		return g.Normalize(hidden, finalNorm)
	}
}
