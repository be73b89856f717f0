package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// tab presses Tab, and gives the id of what then has the focus.
func (p *page) tab() string {
	p.t.Helper()
	p.keys(kb.Tab)
	p.settle()
	return evaluate[string](p, "document.activeElement.id")
}

func (p *page) wantValue(selector, want string) {
	p.t.Helper()
	if got := evaluate[string](p, "document.querySelector('"+selector+"').value"); got != want {
		p.t.Errorf("%s holds %q, want %q", selector, got, want)
	}
}

func TestTheTerminalCompletesAndTakesATutorial(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run("$ bin/kafka-topics.sh --create --topic “events” \\\r\n> --zookeeper localhost:2181")
	p.wantIn("#scrollback .output", "Created topic events.")

	p.paste("#command", "echo 😀; kafka-conso")
	p.tab()
	p.wantValue("#command", "echo 😀; kafka-console-")
	p.wantText("#choices button", "kafka-console-consumer.sh\nkafka-console-producer.sh")
	if p.tab(); p.tab() != "run" {
		t.Error("Tab does not pass the choices in one stop")
	}
	p.paste("#command", "kafka-console-")
	p.tab()
	p.tab()
	p.keys(kb.ArrowRight)
	p.enter()
	p.settle()
	p.keys("--topic e")
	if focus := p.tab(); focus != "command" {
		t.Errorf("completing moved the focus to %q", focus)
	}
	p.wantValue("#command", "kafka-console-producer.sh --topic events ")

	p.enter()
	p.awaitText(".prompt .sign", ">")
	p.run("<u>it's</u> my first event")
	p.run("kafka-console-consumer.sh --topic events --from-beginning")
	p.wantIn("#scrollback .output", "<u>it's</u> my first event\nProcessed a total of 1")
	p.wantText(".prompt .sign", "$")
	p.wantCount("u", 0)
	if focus := p.tab(); focus != "run" {
		t.Errorf("Tab in an empty prompt leads to %q", focus)
	}
}

func TestPresetsFormsAndSettings(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.click("#preset-quiet")
	p.awaitText("#ledger-acked", "16")

	const retention = `[data-setting="retention.ms"]`
	p.click("#tab-settings", retention+" .alter")
	p.wantIn(retention, "604800000", "7 days")
	p.paste("#setting-value", "<u>soon</u>")
	p.enter()
	p.awaitText("#setting-outcome.failure", "Invalid value <u>soon</u>")
	p.paste("#setting-value", " 60000")
	p.inspect("settings")
	p.enter()
	p.awaitText(retention, "set on this topic")
	p.until(`document.activeElement.closest('` + retention + `')`)
	p.wantIn("#scrollback .command", "kafka-configs.sh --alter --entity-type topics --entity-name orders --add-config retention.ms=60000")
	p.wantText(retention+" samp", "60000")
	p.speak("zh-CN")
	p.awaitText(retention, "不管有没有人读过")
	p.speak("en")
	p.click(retention+" .alter", "#setting-unset")
	p.awaitText(retention+" samp", "604800000")

	p.click("#form-cluster")
	p.keys("5") // the first field has the focus
	p.paste("#field-seed", "7")
	p.enter()
	p.awaitText("#seed", "7")
	p.until(`document.querySelectorAll(".nodes .broker").length === 5`)
	p.click("#form-topic", "#form-submit")
	p.awaitText("#form-outcome", "Created topic orders.")
	p.wantCount("#setting-outcome", 0) // that was another run's topic
	p.click("#form-consumer")
	p.paste("#field-name", "<u>c</u>")
	p.enter()
	p.awaitText("#form-outcome.failure", `"<u>c</u>" must be a letter`)
	p.click("#form-producer")
	p.wantValue("#field-name", "shop")
	p.click("#form-submit")
	p.until(`document.querySelector("#ledger-acked").textContent >= 2`) // it plays
	p.wantCount("u", 0)
}
