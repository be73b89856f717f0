//go:build !js

package words

// The console's login page.
var (
	LoginTitle   = Phrase{"Log in to the console", "登录控制台"}
	UserName     = Phrase{"User name", "用户名"}
	Password     = Phrase{"Password", "密码"}
	LogIn        = Phrase{"Log in", "登录"}
	LoginWrong   = Phrase{"The user name or the password is wrong.", "用户名或密码不正确。"}
	LoginBusy    = Phrase{"Too many logins are failing from your address. Try again in a moment.", "来自你的地址的登录失败次数过多，请稍后再试。"}
	LoginInClear = Phrase{
		"This node takes no password over plain HTTP from another machine. Start it with --tls-cert and --tls-key, or with --insecure if a proxy in front of it does the TLS.",
		"此节点不接受其他机器通过明文 HTTP 发来的密码。请在启动时加上 --tls-cert 和 --tls-key；如果 TLS 由前置代理负责，则加上 --insecure。",
	}
)
