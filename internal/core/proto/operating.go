package proto

// UnregisterBrokerRequest has the cluster forget a broker that is stopped and holds no replica.
type UnregisterBrokerRequest struct {
	Broker NodeID `msgpack:"broker"`
}

// UnregisterBrokerResponse is sent once the broker is forgotten.
type UnregisterBrokerResponse struct {
	Status `msgpack:",inline"`
}

// HoldTransactionsRequest has one broker put off, for Ms, the requests that begin, extend or end a
// transaction. It gives a backup a moment in which no transaction changes.
type HoldTransactionsRequest struct {
	Ms int32 `msgpack:"ms"`
}

// HoldTransactionsResponse is sent as the hold begins.
type HoldTransactionsResponse struct {
	Status `msgpack:",inline"`
}
