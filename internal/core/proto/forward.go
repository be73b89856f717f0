package proto

// Enclose wraps a request for the controller. It returns nil for one that brokers serve themselves.
func Enclose(request Request) *ForwardRequest {
	switch request := request.(type) {
	case *CreateTopicsRequest:
		return &ForwardRequest{CreateTopics: request}
	case *CreatePartitionsRequest:
		return &ForwardRequest{CreatePartitions: request}
	case *DeleteTopicsRequest:
		return &ForwardRequest{DeleteTopics: request}
	case *AlterConfigsRequest:
		return &ForwardRequest{AlterConfigs: request}
	case *ElectLeadersRequest:
		return &ForwardRequest{ElectLeaders: request}
	case *ReassignPartitionsRequest:
		return &ForwardRequest{ReassignPartitions: request}
	case *DescribeControllersRequest:
		return &ForwardRequest{DescribeControllers: request}
	case *AlterControllersRequest:
		return &ForwardRequest{AlterControllers: request}
	case *UnregisterBrokerRequest:
		return &ForwardRequest{UnregisterBroker: request}
	}
	return nil
}

// Enclosed returns the response for the client, or nil if there is none.
func (r *ForwardResponse) Enclosed() Response {
	switch {
	case r.CreateTopics != nil:
		return r.CreateTopics
	case r.CreatePartitions != nil:
		return r.CreatePartitions
	case r.DeleteTopics != nil:
		return r.DeleteTopics
	case r.AlterConfigs != nil:
		return r.AlterConfigs
	case r.ElectLeaders != nil:
		return r.ElectLeaders
	case r.ReassignPartitions != nil:
		return r.ReassignPartitions
	case r.DescribeControllers != nil:
		return r.DescribeControllers
	case r.AlterControllers != nil:
		return r.AlterControllers
	case r.UnregisterBroker != nil:
		return r.UnregisterBroker
	}
	return nil
}
