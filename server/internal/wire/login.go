package wire

import "github.com/glasslog/glasslog/internal/core/proto"

// LoginRequest is one step of a SASL exchange. A connection answers it: the engine knows nothing of logins.
type LoginRequest struct {
	Mechanism string `msgpack:"mechanism"`
	Data      []byte `msgpack:"data"`
}

// LoginResponse is the node's reply to one step. Done says that the caller is now logged in.
type LoginResponse struct {
	proto.Status `msgpack:",inline"`
	Data         []byte `msgpack:"data"`
	Done         bool   `msgpack:"done"`
}

var loginAPI = &proto.API{
	Name:        "login",
	NewRequest:  func() proto.Request { return &LoginRequest{} },
	NewResponse: func() proto.Response { return &LoginResponse{} },
}

// API makes it a proto.Request.
func (*LoginRequest) API() *proto.API { return loginAPI }
