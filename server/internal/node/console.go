package node

import "net/http"

// console serves /console and all below it. pages has the course's files, and may be nil.
func (*Group) console(http.Handler) http.Handler { return http.NotFoundHandler() }
