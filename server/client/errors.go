package client

import (
	"errors"
	"fmt"

	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Error is a refusal or a timeout, with Kafka's error code. For errors.Is, two are the same
// if their codes are.
type Error struct {
	Code    int16
	Name    string // such as NOT_ENOUGH_REPLICAS
	Message string
}

func (e *Error) Error() string { return e.Message }

// Is reports whether target is an *Error with the same code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// The codes that programs most often act on.
var (
	ErrTimeout           = coded(proto.RequestTimedOut)
	ErrUnknownTopic      = coded(proto.UnknownTopicOrPartition)
	ErrTopicExists       = coded(proto.TopicAlreadyExists)
	ErrTooLarge          = coded(proto.MessageTooLarge)
	ErrNotEnoughReplicas = coded(proto.NotEnoughReplicas)
	ErrOffsetOutOfRange  = coded(proto.OffsetOutOfRange)
	ErrRebalancing       = coded(proto.RebalanceInProgress)
	ErrUnknownGroup      = coded(proto.GroupIDNotFound)
	ErrGroupNotEmpty     = coded(proto.NonEmptyGroup)
	ErrInstanceFenced    = coded(proto.FencedInstanceID)

	// ErrAuthentication is a login that failed or is missing, or a certificate that is not trusted.
	ErrAuthentication = coded(proto.AuthenticationFailed)
	// These mean that the user lacks a right, which the message names.
	ErrTopicDenied           = coded(proto.TopicAuthorizationFailed)
	ErrGroupDenied           = coded(proto.GroupAuthorizationFailed)
	ErrTransactionalIDDenied = coded(proto.TransactionalIDUnauthorized)
	ErrClusterDenied         = coded(proto.ClusterAuthorizationFailed)
)

var (
	// ErrClosed is the error of work asked of a closed client, or cut short by closing it.
	ErrClosed = core.ErrClosed
	// ErrOutcomeUnknown is wrapped, with the cause, by the error of a record that may have been
	// stored. After any other error from a Producer the record is in no log.
	ErrOutcomeUnknown = errors.New("the record may have been stored")
	// ErrNoOffset means that a partition has no position, and auto.offset.reset is none.
	ErrNoOffset = core.ErrNoOffset
	// ErrTruncated means that a new leader lacks records that were read, and auto.offset.reset is none.
	ErrTruncated = core.ErrTruncated
	// ErrCommitFailed means that a consumer is out of its group, so that whoever has its partitions
	// next reads the records again. Its next Poll rejoins.
	ErrCommitFailed = core.ErrCommitFailed
)

// PartitionError is a failure of one partition. A Consumer reads no more of it until it seeks there.
type PartitionError struct {
	TopicPartition
	// Offset is the position that could not be read or, for ErrTruncated, where the logs part.
	Offset int64
	Err    error
}

func (e *PartitionError) Error() string {
	return fmt.Sprintf("partition %s-%d: %s", e.Topic, e.Partition, e.Err)
}

func (e *PartitionError) Unwrap() error { return e.Err }

func coded(code proto.ErrorCode) error { return publicError(&proto.Error{Code: code}) }

// publicError replaces the engine's error types with this package's.
func publicError(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*core.PartitionError](err); ok {
		return &PartitionError{TopicPartition(e.TopicPartition), int64(e.Offset), publicError(e.Err)}
	}
	if errors.Is(err, ErrCommitFailed) {
		return fmt.Errorf("%w: %s", ErrCommitFailed, err.Error())
	}
	if e, ok := errors.AsType[*core.AbortError](err); ok {
		return fmt.Errorf("%w: %w", ErrMustAbort, publicError(e.Cause))
	}
	if e, ok := errors.AsType[*proto.Error](err); ok {
		return &Error{Code: int16(e.Code), Name: e.Code.String(), Message: err.Error()}
	}
	return err
}

func outcomeUnknown(cause error) error { return fmt.Errorf("%w: %w", ErrOutcomeUnknown, cause) }
