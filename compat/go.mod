module github.com/glasslog/glasslog/compat

go 1.26.8

require github.com/glasslog/glasslog v0.0.0

require (
	github.com/twmb/franz-go v1.22.3 // indirect
	github.com/twmb/franz-go/pkg/kmsg v1.15.1 // indirect
)

replace github.com/glasslog/glasslog => ../
