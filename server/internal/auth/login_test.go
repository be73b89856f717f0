package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const secret = "a secret of enough bytes"

// Time is simulated in these tests, so the delays cost nothing.

func TestEachMechanismTakesOnlyTheRightPassword(t *testing.T) {
	a := open(t, Files{Users: usersFile(t)})
	synctest.Test(t, func(t *testing.T) {
		for _, mechanism := range []string{ScramSHA256, ScramSHA512, Plain} {
			p, _, err := logIn(t.Context(), a, Credentials{mechanism: mechanism, name: "ann", password: password})
			if err != nil || p.Name() != "ann" || p.IsPeer() {
				t.Errorf("%s: logged in as %+v, with %v", mechanism, p, err)
			}
			for _, wrong := range [][2]string{{"ann", "wrong"}, {"ann", password + "!"}, {"eve", password}, {"Ann", password}, {"eve", ""}} {
				began := time.Now()
				p, _, err = logIn(t.Context(), a, Credentials{mechanism: mechanism, name: wrong[0], password: wrong[1]})
				if p != nil || !errors.Is(err, errWrongPassword) || time.Since(began) != failureDelay {
					t.Errorf("%s as %q: %+v and %v after %s", mechanism, wrong, p, err, time.Since(began))
				}
			}
		}
	})
	if failed, _ := a.Counts(); failed != 15 {
		t.Errorf("%d failures are counted", failed)
	}
}

// The exchange is that of RFC 7677, section 3.
func TestSCRAMAgainstItsSpecification(t *testing.T) {
	salt, _ := base64.StdEncoding.DecodeString("W22ZaJ0SNY7soEsUEjb6gQ==")
	v := derive(ScramSHA256, "pencil", salt, 4096)
	c, err := parseFirst("n,,n=user,r=rOprNGfwEbeRWgbNEkqO")
	must(t, err)
	c.nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0"
	c.pose(v)
	proof, err := c.settle(ScramSHA256, v, "c=biws,r="+c.nonce+",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=")
	if err != nil || proof != "v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=" {
		t.Errorf("the server's proof is %q, with %v", proof, err)
	}
}

func TestANameThatIsNobodysLooksLikeAUsers(t *testing.T) {
	path := usersFile(t)
	challenge := func(name string) string {
		l, err := open(t, Files{Users: path}).Begin(ScramSHA512, remote)
		must(t, err)
		reply, _, err := l.Step(t.Context(), []byte("n,,n="+name+",r=x"))
		must(t, err)
		if known := name == "ann"; (l.User() != "") != known {
			t.Errorf("the log would name %q for %s", l.User(), name)
		}
		_, rest, _ := strings.Cut(string(reply), ",")
		return rest
	}
	if eve := challenge("eve"); eve != challenge("eve") || eve == challenge("mal") || len(eve) != len(challenge("ann")) {
		t.Errorf("eve gets %s, mal %s and ann %s", eve, challenge("mal"), challenge("ann"))
	}
}

func TestPlainNeedsTLS(t *testing.T) {
	_, err := open(t, Files{Users: usersFile(t)}).Begin(Plain, remote)
	contains(t, err, "needs TLS")
}

func TestNodesProveTheSecretToEachOther(t *testing.T) {
	users := usersFile(t, "read topic:a")
	one := open(t, Files{Users: users, Secret: write(t, secret)})
	two := open(t, Files{Users: users, Secret: write(t, "\uFEFF"+secret+" \r\n\r\n")})
	other := open(t, Files{Secret: write(t, "another cluster's secret")})
	alone := open(t, Files{Users: users})
	synctest.Test(t, func(t *testing.T) {
		p, sent, err := logIn(t.Context(), two, one.NodeCredentials())
		if err != nil || !p.IsPeer() {
			t.Fatalf("a node logged in as %+v, with %v", p, err)
		}
		if strings.Contains(fmt.Sprint(sent, one.NodeCredentials()), one.secret) {
			t.Errorf("the secret is in %q", sent)
		}
		replay, _ := two.Begin(ScramSHA256, remote)
		for _, message := range sent {
			_, p, err = replay.Step(t.Context(), []byte(message))
		}
		if p != nil || err == nil {
			t.Error("a recorded login was accepted again")
		}
		for _, stranger := range []*Authority{other, alone} {
			_, _, err = logIn(t.Context(), stranger, one.NodeCredentials())
			contains(t, err, "different cluster secrets")
		}
		_, _, err = logIn(t.Context(), &Authority{}, one.NodeCredentials())
		contains(t, err, "without --cluster-secret-file")
		_, _, err = logIn(t.Context(), two, Credentials{mechanism: ScramSHA256, name: nodeName, password: password})
		contains(t, err, "different cluster secrets")

		user, _, err := one.Password(t.Context(), remote, "ann", password)
		must(t, err)
		p, _, err = logIn(t.Context(), two, user.Credentials())
		if err != nil || p.IsPeer() || !p.Can(Read, Topic, "a") || p.Can(Read, Topic, "b") {
			t.Errorf("a node that acts for ann is %+v, with %v", p, err)
		}
	})
	if other.Stranger().IsPeer() || other.Stranger().Credentials().mechanism != "" {
		t.Error("a client of a node with a secret and no users passes for a node")
	}
}

func TestAClientRefusesANodeThatCannotProveItself(t *testing.T) {
	for name, rounds := range map[string]int{"hands the proof back": minIterations, "asks for little work": 1, "asks for endless work": 1 << 40} {
		steps := 0
		err := Credentials{mechanism: ScramSHA256, name: nodeName, password: secret}.LogIn(func(_ string, message []byte) ([]byte, error) {
			steps++
			if _, proof, final := strings.Cut(string(message), ",p="); final {
				return []byte("v=" + proof), nil
			}
			_, nonce, _ := strings.Cut(string(message), ",r=")
			return fmt.Appendf(nil, "r=%sx,s=c2FsdA==,i=%d", nonce, rounds), nil
		})
		if !errors.Is(err, errImpostor) || rounds != minIterations && steps != 1 {
			t.Errorf("a node that %s: %v after %d steps", name, err, steps)
		}
	}
}

func TestGuessingIsSlowAndLocksNobodyElseOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p pace
		var guesses, busy atomic.Int32
		var all sync.WaitGroup
		ctx, cancel := context.WithTimeout(t.Context(), 10*failureDelay-1)
		defer cancel()
		for range 1000 {
			all.Go(func() {
				if errors.Is(p.guess(ctx, "here", "ann", func() error { guesses.Add(1); return errWrongPassword }), ErrBusy) {
					busy.Add(1)
				}
			})
		}
		synctest.Wait()
		began := time.Now()
		must(t, p.guess(ctx, "there", "ann", func() error { return nil }))
		must(t, p.guess(ctx, "here", "bob", func() error { return nil }))
		if waited := time.Since(began); waited > 0 {
			t.Errorf("others waited for %s", waited)
		}
		all.Wait()
		if guesses.Load() != 10*placesPerName || guesses.Load()+busy.Load() != 1000 {
			t.Errorf("%d guesses were checked, and %d turned away", guesses.Load(), busy.Load())
		}
		time.Sleep(failureDelay)
		if synctest.Wait(); len(p.lines) > 0 {
			t.Errorf("%d lines are remembered", len(p.lines))
		}
	})
}

func TestHangingUpDoesNotSpeedGuessing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p pace
		began := time.Now()
		for range 3*placesPerName + 1 {
			ctx, hangUp := context.WithCancel(t.Context())
			_ = p.guess(ctx, "here", "ann", func() error { hangUp(); return errWrongPassword })
		}
		if took := time.Since(began); took != 3*failureDelay {
			t.Errorf("it took %s", took)
		}
	})
}

func TestWrongPasswordsGetAQuarterOfOneCore(t *testing.T) {
	const cost = 5 * time.Millisecond
	synctest.Test(t, func(t *testing.T) {
		var p pace
		var hashed atomic.Int32
		var all sync.WaitGroup
		ctx, cancel := context.WithTimeout(t.Context(), time.Second-1)
		defer cancel()
		for range 500 {
			all.Go(func() {
				_ = p.hash(ctx, "here", func() error { hashed.Add(1); time.Sleep(cost); return errWrongPassword })
			})
		}
		synctest.Wait()
		began := time.Now()
		must(t, p.hash(ctx, "there", func() error { return nil }))
		if waited := time.Since(began); waited > 4*cost {
			t.Errorf("another address waited for %s", waited)
		}
		if all.Wait(); time.Duration(hashed.Load())*cost != time.Second/4 {
			t.Errorf("%d passwords were hashed in a second", hashed.Load())
		}
	})
}

func TestOneMachineIsOneSource(t *testing.T) {
	if Source("[2001:db8::1]:1") != Source("[2001:db8::ffff:2]:2") || Source("[::ffff:192.0.2.1]:1") != Source(remote) || Source("192.0.2.2:1") == Source(remote) {
		t.Error("sources are told apart wrongly")
	}
}
