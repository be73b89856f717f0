package auth

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	// maxItems is the broker's limit on a request's items, which never sees those refused here.
	maxItems = 100_000
	// maxWorded bounds the refusals in one response that have a message of their own.
	maxWorded = 100
)

var (
	statusNoLogin = proto.AuthenticationFailed.Status(
		"This node has users, so log in first: set security.protocol to SASL_SSL or SASL_PLAINTEXT, with sasl.mechanism and sasl.jaas.config.")
	statusNoSecret = proto.AuthenticationFailed.Status("This node has users, so another must log in with --cluster-secret-file.")
	statusEnded    = proto.AuthenticationFailed.Status("The login has ended, as the user was removed or has a new password.")

	refusalCodes = map[Kind]proto.ErrorCode{
		Topic: proto.TopicAuthorizationFailed, Group: proto.GroupAuthorizationFailed,
		TransactionalID: proto.TransactionalIDUnauthorized, Cluster: proto.ClusterAuthorizationFailed,
	}
)

// Screen is the one check of rights: every request passes it on its way to a broker or a
// controller. It returns the call to serve, which has only what the principal may ask, and whose
// reply gets the refusals put back in place and what the principal may not see taken out. If
// nothing is left to serve it answers the call and returns nil. refusal is the first, for the log.
func (p *Principal) Screen(call host.Call) (allowed host.Call, refusal proto.Status) {
	if p.role == peer {
		return call, proto.Status{}
	}
	s := &screening{Call: call, request: call.Request(), user: p.name, grants: p.grants()}
	switch apply := rules[s.request.API()]; {
	case p.Nobody() && s.request.API().Route != proto.ClientToBroker:
		s.refuse(statusNoSecret)
	case p.Nobody():
		s.refuse(statusNoLogin)
	case !p.Current():
		s.refuse(statusEnded)
	case apply == nil:
		s.refuse(proto.ClusterAuthorizationFailed.Status("No rule says who may send %s, so nobody may.", s.request.API().Name))
	default:
		apply(s)
	}
	if s.first.Failed() {
		p.authority.refusals.Add(1)
	}
	if s.whole.Failed() || s.spent {
		s.Reply(proto.Refuse(s.request, s.whole))
		return nil, s.first
	}
	return s, s.first
}

// screening is a call on its way through a rule, and then the call that the machine serves.
type screening struct {
	host.Call
	request proto.Request
	user    string
	grants  grants

	whole, first proto.Status
	refused      int
	spent        bool // every item was refused
	amend        func(proto.Response)
}

func (s *screening) Request() proto.Request { return s.request }

func (s *screening) Reply(response proto.Response) {
	if proto.OneWay(s.request) && s.first.Failed() {
		s.Hangup() // as in Kafka, there is no other way to say so
		return
	}
	if s.amend != nil && response != nil && !response.Outcome().Failed() {
		s.amend(response)
	}
	s.Call.Reply(response)
}

func (s *screening) refuse(status proto.Status) {
	if !s.whole.Failed() {
		s.whole = status
	}
	if !s.first.Failed() {
		s.first = status
	}
}

// need refuses the whole request unless the caller has a right.
func (s *screening) need(level Level, kind Kind, name string) { s.refuse(s.check(level, kind, name)) }

// check gives the refusal of one item, or success.
func (s *screening) check(level Level, kind Kind, name string) proto.Status {
	if s.grants.allow(level, kind, name) {
		return proto.Status{}
	}
	if s.refused++; s.refused > maxWorded {
		return proto.Status{Code: refusalCodes[kind]}
	}
	status := s.lacks(level, kind, name)
	if !s.first.Failed() {
		s.first = status
	}
	return status
}

// lacks words a refusal so that it says what to grant.
func (s *screening) lacks(level Level, kind Kind, name string) proto.Status {
	if level == see {
		return refusalCodes[kind].Status("Not authorized: the user %s has no right on %s:%.249s.", s.user, kind, name)
	}
	return refusalCodes[kind].Status("Not authorized: the user %s lacks the right '%.280s'.", s.user, Grant{level: level, kind: kind, name: name})
}

// rule is what must hold for one kind of request.
type rule func(*screening)

// pointer is a request, as a pointer to its struct.
type pointer[T any] interface {
	*T
	proto.Request
}

// on makes a rule that works on a copy of the request, which it may narrow.
func on[Q any, P pointer[Q]](apply func(*screening, P)) ruleFor {
	return ruleFor{P(nil).API(), func(s *screening) {
		narrowed := P(new(*s.request.(P)))
		s.request = narrowed
		apply(s, narrowed)
	}}
}

type ruleFor struct {
	api   *proto.API
	apply rule
}

// sift keeps the items of a request that check allows. The response has a result for each item,
// in order, and gets one from refused for each that was taken out.
func sift[I, R any, A proto.Response](s *screening, items *[]I, check func(I) proto.Status, results func(A) *[]R, refused func(I, proto.Status) R) {
	all := *items
	if len(all) > maxItems {
		s.refuse(proto.InvalidRequest.Status("The request names %d items; the limit is %d.", len(all), maxItems))
		return
	}
	var statuses []proto.Status // made at the first refusal, which most requests never meet
	for i, item := range all {
		status := check(item)
		if status.Failed() && statuses == nil {
			statuses, *items = make([]proto.Status, len(all)), slices.Clone(all[:i])
		}
		if status.Failed() {
			statuses[i] = status
		} else if statuses != nil {
			*items = append(*items, item)
		}
	}
	if statuses == nil {
		return
	}
	s.spent = len(*items) == 0
	s.amend = func(response proto.Response) {
		served, merged := results(response.(A)), make([]R, len(all))
		for i, item := range all {
			if statuses[i].Failed() {
				merged[i] = refused(item, statuses[i])
			} else {
				merged[i], *served = (*served)[0], (*served)[1:]
			}
		}
		*served = merged
	}
}

// hide takes out of a listing what the caller may not see.
func hide[R any, A proto.Response](s *screening, listing func(A) *[]R, kind Kind, name func(R) string) {
	s.amend = func(response proto.Response) {
		list := listing(response.(A))
		*list = slices.DeleteFunc(slices.Clone(*list), func(item R) bool { return !s.sees(kind, name(item)) })
	}
}

func (s *screening) sees(kind Kind, name string) bool { return s.grants.allow(see, kind, name) }
