package sandbox

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"lbc"
	"lbc/shared/card"
	"lbc/shared/example"
	"lbc/shared/prepare"
	"lbc/shared/verbalizer"
)

// The module is built from this tree, since an lbc.wasm from an earlier make may be out of date.
var (
	module   []byte
	cacheDir string
)

func TestMain(m *testing.M) {
	var err error
	if cacheDir, err = os.MkdirTemp("", "lbc-sandbox"); err == nil {
		module, err = build("lbc/wasm")
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(cacheDir)
	os.Exit(code)
}

func build(program string) ([]byte, error) {
	path := filepath.Join(cacheDir, filepath.Base(program)+".wasm")
	command := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-buildmode=c-shared", "-o", path, program)
	command.Env, command.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	if err := command.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func natively(input Input) (*prepare.Result, error) {
	source, err := prepare.Open(input.Data, input.Dictionary, input.Settings)
	if err != nil {
		return nil, err
	}
	if input.Model != nil {
		return source.ForModel(input.Model, input.Site, input.Settings)
	}
	return source.ForTraining(input.Settings)
}

func encoded(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestSameAsNative(t *testing.T) {
	files := example.Files(3)
	training := Input{Data: files.Training, Dictionary: files.Dictionary, Settings: prepare.Settings{Target: example.Target}}
	trained, err := natively(training)
	if err != nil {
		t.Fatal(err)
	}
	schema := trained.Table.Schema
	words, err := verbalizer.Propose(schema.Target, nil)
	if err != nil {
		t.Fatal(err)
	}
	model := &card.Model{
		Format: card.Format, Schema: schema, Verbalizer: words,
		Training:   card.Training{Rows: len(trained.Order), Prevalence: []float64{0.5, 0.5}},
		Importance: slices.Repeat([]float64{1 / float64(len(schema.Columns))}, len(schema.Columns)),
	}
	for name, input := range map[string]Input{
		"training":      training,
		"k-anonymity":   {Data: files.Training, Settings: prepare.Settings{Target: example.Target, KAnonymity: 10, Bins: 5}},
		"new site":      {Data: files.NewSite, Model: model, Settings: prepare.Settings{ID: example.ID}},
		"with outcomes": {Data: files.NewSite, Model: model, Settings: prepare.Settings{SendOutcomes: true}},
	} {
		t.Run(name, func(t *testing.T) {
			want, err := natively(input)
			if err != nil {
				t.Fatal(err)
			}
			got, err := Prepare(t.Context(), module, cacheDir, input)
			if err != nil {
				t.Fatal(err)
			}
			if !bytes.Equal(got.Table, encoded(t, want.Table)) {
				t.Error("the prepared tables differ")
			}
			if want.Table = nil; !bytes.Equal(encoded(t, got.Result), encoded(t, want)) {
				t.Error("what stays on the device differs")
			}
			if got.ModuleSHA256 != fmt.Sprintf("%x", sha256.Sum256(module)) {
				t.Errorf("the module's digest is given as %s", got.ModuleSHA256)
			}
		})
	}
}

func TestWithoutTargetNoLabelsAreWritten(t *testing.T) {
	output, err := Prepare(t.Context(), module, cacheDir, Input{Data: example.Files(3).Training})
	if err != nil || !bytes.Contains(output.Table, []byte(`"rows":[[`)) || bytes.Contains(output.Table, []byte(`"labels"`)) {
		t.Errorf("got %.200v, %v", output, err)
	}
}

func TestErrorsAreThoseOfNativeCode(t *testing.T) {
	for _, input := range []Input{
		{Data: example.Files(3).Training, Settings: prepare.Settings{Target: "hart_disease"}},
		{Data: nil},
	} {
		_, want := natively(input)
		_, got := Prepare(t.Context(), module, cacheDir, input)
		var stop *prepare.Stop
		if got == nil || got.Error() != want.Error() || errors.As(got, &stop) != errors.As(want, &stop) {
			t.Errorf("got %T %q, want %T %q", got, got, want, want)
		}
	}
}

func TestCancelledRunReturnsAtOnce(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Prepare(ctx, module, cacheDir, Input{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// One use of text/template, or of reflection to call a method, would break this.
func TestTheFirstLoadIsSmallerThanTheLastReleases(t *testing.T) {
	const released = 3_702_501
	var packed bytes.Buffer
	send := func(file []byte) error {
		writer := gzip.NewWriter(&packed)
		_, err := writer.Write(file)
		return errors.Join(err, writer.Close())
	}
	err := fs.WalkDir(lbc.Page(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(name) == ".wasm" {
			return err
		}
		file, err := fs.ReadFile(lbc.Page(), name)
		return errors.Join(err, send(file))
	})
	if err := errors.Join(err, send(module)); err != nil {
		t.Fatal(err)
	}
	t.Logf("the page and its module take %d bytes gzipped", packed.Len())
	if packed.Len() > released {
		t.Errorf("that is over %d", released)
	}
}

func TestModuleGetsNoFileSocketOrEnvironment(t *testing.T) {
	probe, err := build("./testdata/probe")
	if err != nil {
		t.Fatal(err)
	}
	const want = "folder false, descriptor false, environment 0"
	if _, err := Prepare(t.Context(), probe, cacheDir, Input{}); err == nil || err.Error() != want {
		t.Errorf("the probe reports %v", err)
	}
}
