package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"lbc/native/internal/atomicfile"
	"lbc/shared/card"
)

// heldBackPaths are where this device keeps the headers that it left out of a training table: for the
// named model, and for any other that was trained on the same rows.
func heldBackPaths(digest, model string) (paths []string, err error) {
	path, err := keyPath(digest)
	if err != nil {
		return nil, err
	}
	if model != "" {
		model, err = filepath.Abs(model)
		paths = append(paths, fmt.Sprintf("%s.%.8x.held-back", path, sha256.Sum256([]byte(model))))
	}
	return append(paths, path+".held-back"), err
}

// fileDigest names a prepared file, whose rows are not read again to save its list.
func fileDigest(prepared []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.TrimSpace(prepared)))
}

// saveHeldBack keeps columns from coming back as new ones. The model is "" if there is none yet.
func (c *console) saveHeldBack(digest, model string, headers []string) {
	text, _ := json.Marshal(append([]string{}, headers...))
	paths, err := heldBackPaths(digest, model)
	for _, path := range paths {
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o700)
		}
		if err == nil {
			err = atomicfile.Write(path, text, privateFile)
		}
	}
	if err != nil && len(headers) > 0 {
		c.say("Note: the list of columns that were left out could not be kept (%v), so --exclude them when you use the model", err)
	}
}

// heldBackFrom returns what this machine left out in training the model, or else as one of its centres.
func heldBackFrom(model *card.Model, folder string) []string {
	headers := readHeldBack(model.Training.Digest, folder)
	if headers == nil {
		for _, centre := range model.Training.Centres {
			headers = append(headers, readHeldBack(centre.Digest, "")...)
		}
	}
	return headers
}

// readHeldBack returns nil for rows that were prepared elsewhere.
func readHeldBack(digest, model string) (headers []string) {
	paths, _ := heldBackPaths(digest, model)
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &headers) == nil {
			break
		}
	}
	return headers
}
