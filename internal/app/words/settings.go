package words

import (
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// The Settings inspector.
var (
	Settings       = Phrase{"Settings", "配置"}
	SettingsOf     = Phrase{"Whose settings", "查看谁的配置"}
	WholeCluster   = Phrase{"The cluster", "整个集群"}
	OneBroker      = Phrase{"Broker %s", "Broker %s"}
	OneTopic       = Phrase{"Topic %s", "Topic %s"}
	OneProducer    = Phrase{"Producer %s", "生产者 %s"}
	OneConsumer    = Phrase{"Consumer %s", "消费者 %s"}
	SearchSettings = Phrase{"Search names and help", "搜索名称或说明"}
	NoSuchSetting  = Phrase{"None of its settings matches. Try another topic, broker or client.", "没有匹配的配置，可以换一个 topic、broker 或客户端试试。"}
	FromOthers     = Phrase{"follows from other settings", "由其他配置决定"}
	FullStop       = Phrase{".", "。"}
	NoValue        = Phrase{"not set", "未设置"}
	ChangeSetting  = Phrase{"Change", "修改"}
	NewValueOf     = Phrase{"New value of %s", "%s 的新值"}
	ApplySetting   = Phrase{"Apply", "应用"}
	CancelSetting  = Phrase{"Cancel", "取消"}
	UnsetSetting   = Phrase{"Unset", "清除设置"}
	OnlyAtStart    = Phrase{"Set only as a cluster starts, with lab cluster --config.", "只能在集群启动时用 lab cluster --config 设置。"}
	OnlyForCluster = Phrase{"All brokers must agree on it, so change it for the cluster.", "所有 broker 必须一致，请在整个集群上修改。"}
	ClientsKeep    = Phrase{
		"A client keeps the settings that it started with. To change one, stop it and start it anew with --config KEY=VALUE.",
		"客户端的配置在启动后就固定了。要修改，请先停掉它，再带上 --config KEY=VALUE 重新启动。",
	}
	LatestSettings = Phrase{"These are the values at the end of the run, not at the moment on show.", "这里显示的是本次运行最新的配置，而不是正在回看的那个时刻的。"}

	sources = map[proto.ConfigSource]Phrase{
		proto.TopicSource:   {"set on this topic", "在此 topic 上设置"},
		proto.BrokerSource:  {"set on this broker", "在此 broker 上设置"},
		proto.ClusterSource: {"set for the cluster", "在集群上设置"},
		proto.StaticSource:  {"set at start-up", "启动时设置"},
	}
)

// SettingSource says where a value was set. It is empty for a default.
func (l Language) SettingSource(source proto.ConfigSource) string { return l.pick(sources[source]) }

// SettingDefault words a setting's default.
func (l Language) SettingDefault(s *config.Setting) string {
	value := s.Default
	switch gloss := l.SettingGloss(s, value); {
	case value == "" && len(s.Fallbacks) > 0:
		value = strings.Join(s.Fallbacks, l.pick(Phrase{", then ", "，其次 "}))
	case value == "":
		value = l.pick(NoValue)
	case gloss != "":
		value = l.Say(Phrase{"%s (%s)", "%s（%s）"}, value, gloss)
	}
	return l.Say(Phrase{"Default: %s", "默认值：%s"}, value)
}

// SettingGloss restates a large number in a unit that people think in, if one fits exactly.
func (l Language) SettingGloss(s *config.Setting, value string) string {
	n, err := strconv.ParseInt(value, 10, 64)
	switch {
	case err != nil || n <= 0:
		return ""
	case s.Unit > 0 && n >= int64(config.Never/s.Unit):
		return l.pick(Phrase{"never", "永不"})
	case s.Unit > 0:
		for _, unit := range timeUnits {
			if span := time.Duration(n) * s.Unit; unit.length > s.Unit && span%unit.length == 0 {
				return l.count(strconv.FormatInt(int64(span/unit.length), 10), unit)
			}
		}
	case strings.Contains(s.Name, "bytes") || strings.HasSuffix(s.Name, ".size") || strings.HasSuffix(s.Name, ".memory"):
		for i, unit := range []string{"GiB", "MiB", "KiB"} {
			if size := int64(1) << (30 - 10*i); n%size == 0 {
				return strconv.FormatInt(n/size, 10) + " " + unit
			}
		}
	}
	return ""
}

type timeUnit struct {
	length    time.Duration
	one, many Phrase
}

var timeUnits = []timeUnit{
	{24 * time.Hour, Phrase{"day", "天"}, Phrase{"days", "天"}},
	{time.Hour, Phrase{"hour", "小时"}, Phrase{"hours", "小时"}},
	{time.Minute, Phrase{"minute", "分钟"}, Phrase{"minutes", "分钟"}},
	{time.Second, Phrase{"second", "秒"}, Phrase{"seconds", "秒"}},
}

func (l Language) count(number string, unit timeUnit) string {
	if number == "1" {
		return "1 " + l.pick(unit.one)
	}
	return number + " " + l.pick(unit.many)
}
