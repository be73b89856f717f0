package kafka

import (
	"math"

	"github.com/glasslog/glasslog/server/internal/auth"
)

// The operations of Kafka's access control, as bits.
const (
	opRead = 1 << (iota + 3)
	opWrite
	opCreate
	opDelete
	opAlter
	opDescribe
	opClusterAction
	opDescribeConfigs
	opAlterConfigs
	opIdempotentWrite
)

// operations gives, for each kind of resource, those that each level stands for.
var operations = map[auth.Kind]map[auth.Level]int32{
	auth.Topic:   {auth.Read: opRead, auth.Write: opWrite, auth.Admin: opCreate | opDelete | opAlter | opAlterConfigs},
	auth.Group:   {auth.Read: opRead, auth.Admin: opDelete | opAlterConfigs},
	auth.Cluster: {auth.Admin: opCreate | opAlter | opAlterConfigs},
}

// authorized tells a client that asks what it may do. It decides nothing.
func (r *Request) authorized(asked bool, kind auth.Kind, name string) (bits int32) {
	if !asked {
		return math.MinInt32
	}
	for level, standsFor := range operations[kind] {
		if r.Caller.Can(level, kind, name) {
			bits |= standsFor
		}
	}
	if r.Caller.Sees(kind, name) {
		bits |= opDescribe | opDescribeConfigs
	}
	if kind == auth.Cluster && r.Caller.Produces() {
		bits |= opIdempotentWrite
	}
	if kind == auth.Cluster && r.Caller.IsPeer() {
		bits |= opClusterAction
	}
	return bits
}
