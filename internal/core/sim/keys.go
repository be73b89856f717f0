package sim

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/client"
)

// keyMix says which key each of a producer's records has, and where a custom rule puts it.
type keyMix struct {
	listed   [][]byte
	distinct int
	hot      []byte
	share    int // percent of the records, which have the hot key
	suffixes int
	routes   []route
}

// route is one rule of a custom partitioner.
type route struct {
	prefix      []byte
	first, last int
}

func (k *keyMix) declare(f flags) {
	k.listed = [][]byte{nil}
	f.Func("key", "", func(key string) error {
		k.listed = [][]byte{[]byte(key)}
		return nil
	})
	f.Func("keys", "", func(keys string) error {
		if strings.Count(keys, ",") >= maxKeys {
			return overLimit("it may list at most %d keys", maxKeys)
		}
		k.listed = nil
		for key := range strings.SplitSeq(keys, ",") {
			k.listed = append(k.listed, []byte(strings.TrimSpace(key)))
		}
		return nil
	})
	f.number(&k.distinct, "key-count", 1, maxCount)
	f.Func("hot", "", func(key string) error {
		k.hot = []byte(key)
		return nil
	})
	f.number(&k.share, "share", 1, 100)
	f.number(&k.suffixes, "suffixes", 1, maxKeys)
	f.Func("route", "", k.addRoute)
}

func (k *keyMix) check(f flags) error {
	return cmp.Or(f.atMostOne("key", "keys", "key-count"), f.needs("hot", "share"), f.needs("share", "hot"), f.atMostOne("partition", "route"))
}

func (k *keyMix) addRoute(text string) error {
	prefix, partitions := cutLast(text, "=")
	from, to, isRange := strings.Cut(partitions, "-")
	if !isRange {
		to = from
	}
	first, badFirst := parseNumber(from, 0, math.MaxInt32-1)
	last, badLast := parseNumber(to, first, math.MaxInt32-1)
	switch {
	case !strings.Contains(text, "=") || badFirst != nil || badLast != nil:
		return errors.New("it must be PREFIX=PARTITION or PREFIX=FIRST-LAST")
	case len(k.routes) == maxRoutes:
		return overLimit("a producer may have at most %d routes", maxRoutes)
	}
	k.routes = append(k.routes, route{[]byte(prefix), first, last})
	return nil
}

// key is that of record n, from 0, without a suffix. The hot records are evenly spread.
func (k *keyMix) key(n int64) []byte {
	share := int64(k.share)
	if (n+1)*share/100 > n*share/100 {
		return k.hot
	}
	n -= n * share / 100
	if k.distinct > 0 {
		return strconv.AppendInt([]byte("key-"), n%int64(k.distinct)+1, 10)
	}
	return k.listed[n%int64(len(k.listed))]
}

// address gives a record its key as sent and, if a route matches, its partition.
func (k *keyMix) address(out *client.Outgoing, key []byte, random *rand.Rand) {
	if k.suffixes > 0 && key != nil && (k.hot == nil || bytes.Equal(key, k.hot)) {
		key = strconv.AppendInt(append(bytes.Clone(key), '-'), random.Int64N(int64(k.suffixes)), 10)
	}
	out.Key = key
	for _, r := range k.routes {
		if bytes.HasPrefix(key, r.prefix) {
			out.Partition = new(int32(r.first) + client.PartitionForKey(key, int32(r.last-r.first+1)))
			return
		}
	}
}
