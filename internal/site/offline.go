package site

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
)

// workerFile keeps its name from build to build: browsers look there for an update.
const workerFile = "offline.js"

//go:embed offline.js
var workerSource string

// addWorker adds the service worker, which lists all that a visit without a network needs.
func (s *site) addWorker(pages []string) error {
	build := struct {
		Version string            `json:"version"`
		Base    string            `json:"base"`
		Pages   []string          `json:"pages"`
		Assets  map[string]string `json:"assets"`
	}{Version: s.version, Base: s.address(""), Assets: map[string]string{}}
	for _, path := range pages {
		build.Pages = append(build.Pages, s.address(path))
	}
	for _, path := range s.assets {
		sum := sha256.Sum256(s.files[path].data)
		build.Assets[s.address(path)] = "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
	}
	list, err := json.Marshal(build)
	s.add(workerFile, fmt.Appendf(nil, "%s\nserve(%s);\n", workerSource, list))
	return err
}
