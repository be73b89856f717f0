package wholefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	for _, step := range []struct {
		text, want string
		failure    error
	}{{"first", "first", nil}, {"half", "first", errors.New("cut short")}, {"second", "second", nil}} {
		err := Write(path, "draft-*", func(draft *os.File) error {
			_, err := draft.WriteString(step.text)
			return errors.Join(err, step.failure)
		})
		got, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(dir); !errors.Is(err, step.failure) || string(got) != step.want || len(files) != 1 {
			t.Errorf("writing %q gave %v, and left %q among %v", step.text, err, got, files)
		}
	}
}
