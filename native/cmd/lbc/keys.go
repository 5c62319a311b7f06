package main

import (
	"os"
	"path/filepath"

	"lbc/native/internal/atomicfile"
	"lbc/shared/report"
)

// keyPath is outside the model's folder, which people copy and send. The digest may come from a server.
func keyPath(digest string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "lbc", "keys", filepath.Base(digest)), err
}

// saveKey lets evaluate recognise the rows that a model or a profile was fitted to. Without it, only
// the whole table is recognised, which is no reason to lose the fit.
func (c *console) saveKey(digest string, key report.Key) {
	if err := cacheKey(digest, key); err != nil {
		c.say("Note: evaluate will not recognise a part of these rows, as their key could not be kept (%v)", err)
	}
}

// readKey is a report.Keys.
func readKey(digest string) report.Key {
	path, err := keyPath(digest)
	if err != nil {
		return nil
	}
	key, _ := os.ReadFile(path)
	return key
}

func cacheKey(name string, content []byte) error {
	path, err := keyPath(name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(path, content, privateFile)
}
