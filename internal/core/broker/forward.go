package broker

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	// forwardTimeout is below the clients' request.timeout.ms, so that they hear the cause.
	forwardTimeout = 25 * time.Second
	maxForwards    = 4096
)

// forwardCall passes a request that changes the metadata to the controller.
func (b *Broker) forwardCall(call host.Call) {
	envelope := proto.Enclose(call.Request())
	if envelope == nil {
		refuse(call, proto.InvalidRequest.Status("A broker does not serve %s.", call.Request().API().Name))
		return
	}
	b.forward(envelope, forwardTimeout, func(response proto.Response, status proto.Status) {
		if status.Failed() {
			refuse(call, status)
			return
		}
		call.Reply(response)
	})
}

// forward keeps trying until the controller answers or timeout has passed. As in Kafka, a
// request whose reply was lost is sent again, and may then find its own work done.
func (b *Broker) forward(envelope *proto.ForwardRequest, timeout time.Duration, done func(proto.Response, proto.Status)) {
	if b.forwards >= maxForwards {
		done(nil, proto.NotController.Status("%d requests are already waiting for the controller.", maxForwards))
		return
	}
	b.forwards++
	finish := func(response proto.Response, status proto.Status) {
		b.forwards--
		done(response, status)
	}
	deadline := b.env.Now().Add(timeout)
	left := func() time.Duration { return max(deadline.Sub(b.env.Now()), time.Millisecond) }
	var attempt func()
	attempt = func() {
		ask(&b.controllers, b.controllers.admin, envelope, left(), func(response *proto.ForwardResponse, err error) {
			switch status := proto.StatusOf(err, proto.NetworkException); {
			case err == nil && response.Enclosed() == nil:
				finish(nil, proto.UnsupportedVersion.Status("The controller does not know this request."))
			case err == nil:
				b.await(response.Offset, left(), func() { finish(response.Enclosed(), proto.Status{}) })
			case !status.Code.Retriable():
				finish(nil, status)
			case b.env.Now() >= deadline:
				finish(nil, proto.RequestTimedOut.Status("No controller answered broker %d within %s: %v", b.id, timeout, err))
			default:
				b.controllers.retry(attempt)
			}
		})
	}
	attempt()
}
