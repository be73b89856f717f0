package site

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"

	"github.com/glasslog/glasslog/internal/reference/catalog"
)

// addReference adds the reference's text, which the page fetches when it first needs it.
func (s *site) addReference() error {
	book, err := catalog.Book()
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	err = errors.Join(json.NewEncoder(packer).Encode(book), packer.Close())
	s.addAsset("reference.gz", packed.Bytes())
	return err
}
