package shell

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// resetPlan is the offsets that a file gives each group.
type resetPlan map[string]map[proto.TopicPartition]record.Offset

// readPlan reads lines of group,topic,partition,offset. For a single group its name may be left out.
func (s *Session) readPlan(name string, groups []string) (resetPlan, error) {
	data, err := s.readFile(name)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, fmt.Errorf("Cannot read --from-file: %w", err)
	}
	reader := csv.NewReader(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))))
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, true
	for plan := (resetPlan{}); ; {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return plan, nil
		} else if err != nil {
			return nil, fmt.Errorf("Cannot read --from-file %s: %w", name, err)
		}
		if err := plan.add(fields, groups); err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("Cannot read --from-file %s: line %d: %w", name, line, err)
		}
	}
}

func (plan resetPlan) add(fields, groups []string) error {
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	switch {
	case len(fields) == 0:
		return nil
	case len(fields) == 3 && len(groups) == 1:
		fields = slices.Concat(groups, fields)
	case len(fields) != 4:
		return fmt.Errorf("'%s' is not group,topic,partition,offset or, with one --group, topic,partition,offset", printable(excerpt(strings.Join(fields, ","))))
	}
	group, name := fields[0], proto.CheckTopicName(fields[1])
	number, numberErr := parseNumber(fields[2], 0, math.MaxInt32)
	offset, offsetErr := parseNumber(fields[3], 0, math.MaxInt64)
	if err := cmp.Or(name.Err(), numberErr, offsetErr); err != nil {
		return err
	}
	partition := proto.TopicPartition{Topic: fields[1], Partition: int32(number)}
	if earlier, ok := plan[group][partition]; ok && earlier != record.Offset(offset) {
		return fmt.Errorf("%s was already given the offset %d", partition, earlier)
	}
	if plan[group] == nil {
		plan[group] = map[proto.TopicPartition]record.Offset{}
	}
	plan[group][partition] = record.Offset(offset)
	return nil
}

// parseDatetime gives milliseconds since 1970. The fraction of a second and the zone are optional.
func parseDatetime(text string) (int64, error) {
	for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
		if at, err := time.ParseInLocation("2006-01-02T15:04:05"+zone, strings.ToUpper(strings.TrimSpace(text)), time.UTC); err == nil {
			return max(at.UnixMilli(), 0), nil
		}
	}
	return 0, misuse("Invalid argument of option --to-datetime: '%s' is not a time such as 2025-01-31T12:00:00.000 or 2025-01-31T20:00:00+08:00", excerpt(text))
}

// parseISODuration reads the form PnDTnHnMnS, in which any part may be left out.
func parseISODuration(text string) (time.Duration, error) {
	form := regexp.MustCompile(`^p(?:(\d{1,5})d)?(?:t((?:\d+h)?(?:\d+m)?(?:\d+(?:\.\d+)?s)?))?$`)
	if parts := form.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); parts != nil && parts[1]+parts[2] != "" {
		days, _ := parseNumber(cmp.Or(parts[1], "0"), 0, math.MaxInt32) // the form allows only digits
		if duration, err := time.ParseDuration(fmt.Sprintf("%dh%s", 24*days, parts[2])); err == nil {
			return duration, nil
		}
	}
	return 0, misuse("Invalid argument of option --by-duration: '%s' is not a duration such as PT30M or P1DT12H", excerpt(text))
}
