package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/glasslog/glasslog/server/internal/auth"
)

const usersHelp = `Keep the file of users that serve --users reads. Running nodes notice a change within a second.

A password is asked for on the terminal, or else is the first line of standard input.

WHAT is topic:NAME, group:NAME, transactional-id:NAME, cluster or all. A NAME that ends in * is a prefix.
  --read    consume from a topic; be a member of a group; watch the cluster
  --write   produce to a topic; use a transactional id
  --admin   both of those, and create, configure and delete`

const usersExample = `  glasslog users add root --users users.json --admin all
  glasslog users add billing --users users.json --read 'topic:orders.*' --read group:billing --write topic:invoices`

// usersFlags is the command line of one of the subcommands.
type usersFlags struct {
	file   string
	name   string
	grants []auth.Grant
}

func usersCommand() *cobra.Command {
	var f usersFlags
	command := &cobra.Command{
		Use: "users", Short: "Add users, and say what each may do", Long: usersHelp, Example: usersExample,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("expected add, password, grant, revoke, remove or list")
		},
	}
	command.PersistentFlags().StringVar(&f.file, "users", "", "the users `FILE`")
	list := &cobra.Command{
		Use: "list", Short: "Show the users and their rights", Args: noArguments,
		PreRunE: func(*cobra.Command, []string) error { return f.checkFile() },
		RunE:    action(func([]string) error { return f.list() }),
	}
	command.AddCommand(
		f.withGrants(false, f.command("add", "Add a user, and create the file if it is missing", f.add)),
		f.command("password", "Change a user's password, which ends the user's connections", f.password),
		f.withGrants(true, f.command("grant", "Give a user more rights", f.grant)),
		f.withGrants(true, f.command("revoke", "Take rights back, each as it was granted", f.revoke)),
		f.command("remove", "Remove a user, which ends the user's connections", f.remove),
		list,
	)
	return command
}

func (f *usersFlags) checkFile() error {
	if f.file == "" {
		return errors.New("--users is required: name the users file")
	}
	return nil
}

func (f *usersFlags) command(verb, short string, run func() error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME --users FILE", Short: short,
		Args: func(command *cobra.Command, args []string) error {
			if err := oneArgument("the user's name")(command, args); err != nil {
				return err
			}
			f.name = args[0]
			return errors.Join(auth.CheckName(f.name), f.checkFile())
		},
		RunE: action(func([]string) error { return run() }),
	}
}

func (f *usersFlags) withGrants(required bool, command *cobra.Command) *cobra.Command {
	levels := []auth.Level{auth.Read, auth.Write, auth.Admin}
	given := make([][]string, len(levels))
	command.Long, command.Flags().SortFlags = command.Short+".\n\n"+usersHelp[strings.Index(usersHelp, "WHAT"):], false
	for i, level := range levels {
		command.Flags().StringSliceVar(&given[i], string(level), nil, fmt.Sprintf("the right to %s `WHAT`; may be repeated", level))
	}
	command.PreRunE = func(*cobra.Command, []string) error {
		for i, level := range levels {
			for _, what := range given[i] {
				grant, err := auth.ParseGrant(level, what)
				if err != nil {
					return fmt.Errorf("--%s: %w", level, err)
				}
				f.grants = append(f.grants, grant)
			}
		}
		if required && len(f.grants) == 0 {
			return errors.New("expected --read, --write or --admin")
		}
		return nil
	}
	return command
}

func (f *usersFlags) add() error {
	password, err := readPassword(f.name)
	if err != nil {
		return err
	}
	var user *auth.User
	err = auth.EditUsers(f.file, func(users *auth.Users) (err error) {
		if user, err = users.Add(f.name, password); err == nil {
			user.Grant(f.grants...)
		}
		return err
	})
	if err == nil {
		fmt.Println("Added", describeUser(user))
	}
	return err
}

// edit changes a user who exists, and then prints what change returned.
func (f *usersFlags) edit(change func(*auth.Users, *auth.User) (string, error)) error {
	var report string
	err := auth.EditUsers(f.file, func(users *auth.Users) (err error) {
		user := users.Find(f.name)
		if user == nil {
			_, missing := os.Stat(f.file)
			return errors.Join(fmt.Errorf("%s has no user %s", f.file, f.name), missing)
		}
		report, err = change(users, user)
		return err
	})
	if err == nil {
		fmt.Println(report)
	}
	return err
}

func (f *usersFlags) password() error {
	password, err := readPassword(f.name)
	if err != nil {
		return err
	}
	return f.edit(func(_ *auth.Users, user *auth.User) (string, error) {
		return "Changed the password of " + user.Name, user.SetPassword(password)
	})
}

func (f *usersFlags) grant() error {
	return f.edit(func(_ *auth.Users, user *auth.User) (string, error) {
		user.Grant(f.grants...)
		return describeUser(user), nil
	})
}

func (f *usersFlags) revoke() error {
	return f.edit(func(_ *auth.Users, user *auth.User) (string, error) {
		err := user.Revoke(f.grants...)
		return describeUser(user), err
	})
}

func (f *usersFlags) remove() error {
	return f.edit(func(users *auth.Users, user *auth.User) (string, error) {
		users.Remove(user)
		return "Removed " + user.Name, nil
	})
}

func (f *usersFlags) list() error {
	users, err := auth.ReadUsers(f.file)
	if err != nil {
		return err
	}
	for _, user := range users.List {
		fmt.Println(describeUser(user))
	}
	return nil
}

func describeUser(user *auth.User) string {
	if len(user.Grants) == 0 {
		return user.Name + ": no rights"
	}
	var rights []string
	for _, grant := range user.Grants {
		rights = append(rights, grant.String())
	}
	return user.Name + ": " + strings.Join(rights, ", ")
}
