package judge

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/x448/float16"

	"lbc/native/internal/learn/atlas"
	"lbc/native/internal/learn/lm"
	"lbc/native/internal/learn/method"
	"lbc/native/internal/nn/engine"
	"lbc/native/internal/nn/train"
	"lbc/native/internal/nn/weights"
	"lbc/shared/card"
	"lbc/shared/progress"
)

const (
	defaultEpochs, mostEpochs = 4, 100
	// lessonsPerStep are about 40 entries.
	lessonsPerStep = 80
	learningRate   = 1e-3
	rank           = 16
	// checkedEvery sets aside one question in so many, to mark the taught model on.
	checkedEvery = 20
)

// Teaching is how a judge is taught.
type Teaching struct {
	// Base is a Hugging Face name or a folder. It and Epochs have defaults.
	Base   string
	Epochs int
	// Without and Evidence are as in Taught.
	Without  string
	Evidence []atlas.Topic
	// CheckpointDir, if set, lets the same teaching continue after a kill.
	CheckpointDir string
	Report        progress.Func
}

// Teach tunes an adapter on the atlas, and marks it on questions that it was not taught.
func Teach(ctx context.Context, bases method.Bases, teaching Teaching) (*Taught, error) {
	t := &Taught{Format: card.Format, Epochs: cmp.Or(teaching.Epochs, defaultEpochs), Without: teaching.Without, Evidence: teaching.Evidence}
	if t.Epochs < 1 || t.Epochs > mostEpochs {
		return nil, fmt.Errorf("epochs is %d: it must be above 0 and at most %d", t.Epochs, mostEpochs)
	}
	whole, err := t.atlas()
	if err != nil {
		return nil, err
	}
	taught, checked := setAside(whole, 0)
	if len(taught.Questions) == 0 {
		return nil, errors.New("no question is left to teach")
	}
	if t.Base, err = Pin(ctx, bases, cmp.Or(teaching.Base, card.DefaultJudge), teaching.Report); err != nil {
		return nil, err
	}
	base, err := bases.Load(ctx, t.Base, teaching.Report)
	if err != nil {
		return nil, err
	}
	teaching.Epochs = t.Epochs
	if t.adapter, err = teachAdapter(ctx, base, taught, teaching); err != nil {
		return nil, err
	}
	t.Mark, err = mark(ctx, readTaughtModel(base, t.adapter), taught, checked, teaching.Report)
	return t, err
}

// setAside splits the atlas into the questions to teach and a fold to mark on. The classes of one
// question stay together, and all evidence is taught.
func setAside(a *atlas.Atlas, fold int) (taught *atlas.Atlas, checked []atlas.Question) {
	taught, asked := &atlas.Atlas{Names: a.Names}, 0
	for i, question := range a.Questions {
		if i == 0 || question.Wordings[0] != a.Questions[i-1].Wordings[0] {
			asked++
		}
		if asked%checkedEvery == fold && !question.Own {
			checked = append(checked, question)
		} else {
			taught.Questions = append(taught.Questions, question)
		}
	}
	return taught, checked
}

func teachAdapter(ctx context.Context, base *lm.Base, a *atlas.Atlas, teaching Teaching) (lm.AdapterFiles, error) {
	epochs, random := make([][]lm.Lesson, teaching.Epochs), rand.New(rand.NewPCG(1, 0))
	for epoch := range epochs {
		epochs[epoch] = lessons(a, random)
	}
	// Leaving the lowest quarter of the layers as it is spares the backward pass through them.
	lora := engine.LoRA{Rank: rank, Alpha: rank, FirstLayer: base.Layers() / 4}
	classifier, err := base.Teach(ctx, wording, lora, epochs, train.Options{
		Batch: lessonsPerStep, LearningRate: learningRate, InOrder: true, CheckpointDir: teaching.CheckpointDir, Report: teaching.Report,
	})
	if err != nil {
		return lm.AdapterFiles{}, err
	}
	defer classifier.Close()
	files, err := classifier.Files()
	if err != nil {
		return files, err
	}
	files.Weights, err = halve(files.Weights)
	return files, err
}

// halve stores an adapter's weights as float16, since the built-in one is part of every binary.
func halve(safetensors []byte) ([]byte, error) {
	tensors, err := weights.Decode(safetensors)
	if err != nil {
		return nil, err
	}
	for name, tensor := range tensors {
		halved := weights.Tensor{Type: weights.Float16, Shape: tensor.Shape}
		for _, value := range tensor.Float32s() {
			halved.Data = binary.LittleEndian.AppendUint16(halved.Data, float16.Fromfloat32(value).Bits())
		}
		tensors[name] = halved
	}
	return weights.Encode(tensors, map[string]string{"format": "pt"})
}
