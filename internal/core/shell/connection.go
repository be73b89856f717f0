package shell

import (
	"github.com/spf13/pflag"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/host"
)

// Connection is a blocking way to a cluster's admin client.
type Connection struct{ admin *admin }

// Await runs start on the driver's loop, and returns once that has called finish.
func (c Connection) Await(start func(env host.Env, admin *client.Admin, finish func())) error {
	return c.admin.s.wait(func(env host.Env, finish func()) { start(env, c.admin.on(env), finish) })
}

// AdminCommand is a tool that needs more of the machine than a Session gives, and connects as the others
// do. declare adds its flags, and returns the names of those that are required.
func AdminCommand(name, summary string, declare func(*pflag.FlagSet) []string, work func(Connection) error) Command {
	return command(name, summary, func(s *Session, o *options) error {
		connection := o.adminFlags()
		required := declare(o.flags)
		if err := o.parse(); err != nil {
			return err
		} else if err := o.require(required...); err != nil {
			return err
		}
		return s.withAdmin(connection, func(a *admin) error { return work(Connection{a}) })
	})
}
