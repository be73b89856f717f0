package words

// What every page has around it, and what it says before the wasm arrives.
var (
	SkipToContent = Phrase{"Skip to the content", "跳到正文"}
	ThemeIs       = Phrase{"Theme: %s", "主题：%s"}
	SystemTheme   = Phrase{"System", "跟随系统"}
	LightTheme    = Phrase{"Light", "浅色"}
	DarkTheme     = Phrase{"Dark", "深色"}
	LoadingBroker = Phrase{"Loading the broker", "正在加载 broker"}
	LoadedOnce    = Phrase{"It runs in this tab, and is downloaded only once.", "它就在这个页面里运行，只需下载一次。"}
	CannotGoOn    = Phrase{"The page cannot go on. Reload it to try again.", "页面无法继续运行，请刷新重试。"}
)
