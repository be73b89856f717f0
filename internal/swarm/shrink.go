package swarm

import "slices"

// maxReplays bounds the cost of shrinking one case.
const maxReplays = 400

// shrink takes ever smaller pieces out of a failed run's body, for as long as it fails in the same way.
func shrink(failed *run, closing []string) *run {
	replays := 0
	for size, shrunk := len(failed.Body)/2, false; size > 0; shrunk = false {
		for end := len(failed.Body); end > 0 && replays < maxReplays; end = min(end-size, len(failed.Body)) {
			body := slices.Delete(slices.Clone(failed.Body), max(0, end-size), end)
			replays++
			if r := replay(Case{failed.Seed, failed.Opening, body, closing}); r.failure != nil && r.failure.Kind == failed.failure.Kind {
				failed, shrunk = r, true
			}
		}
		if size > 1 || !shrunk {
			size /= 2
		}
	}
	return failed
}
