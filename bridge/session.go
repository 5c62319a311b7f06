package bridge

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/semaphore"
)

// session is one client's connection to a Handler.
type session struct {
	*Handler
	socket
	address, token string
	user           User
	// upload and received, which counts messages after the hello, belong to the goroutine that reads.
	upload   *upload
	received int
	// So does site, the last profile that it sent.
	site sentSite
	// requestRoom is in bytes of unfinished requests, and rowRoom in rows.
	requestRoom, rowRoom *semaphore.Weighted
	// running holds the context.CancelCauseFunc of each unfinished request, by id.
	running sync.Map
	workers sync.WaitGroup
}

func newSession(handler *Handler, connection *websocket.Conn, address string) *session {
	s := &session{Handler: handler, address: address, rowRoom: semaphore.NewWeighted(rowsInFlight)}
	s.requestRoom = semaphore.NewWeighted(s.requestBytes())
	s.start(handler.closing, connection, handler.limits.Silence)
	return s
}

func (s *session) requestBytes() int64 {
	return 2 * int64(s.limits.MessageBytes)
}

func (s *session) serve() {
	defer s.workers.Wait()
	defer s.drop()
	s.workers.Go(s.leaveOnShutdown)
	if !s.signIn() {
		return
	}
	defer s.clients.Add(-1)
	defer func() { s.takeUpload().release() }()
	s.heedPongs()
	s.workers.Go(s.keepAlive)
	for {
		if err := s.next(); err != nil {
			if _, refusal := errors.AsType[*Error](err); refusal {
				s.record(&call{request: &request{}, started: time.Now()}, err)
				s.refuse(0, err)
			}
			return
		}
	}
}

func (s *session) signIn() bool {
	s.strangers.Add(1)
	defer s.strangers.Add(-1)
	hello := &call{request: &request{}, started: time.Now()}
	message, err := s.readHello()
	if err != nil && !errors.Is(err, TooLarge) {
		return false
	}
	if err == nil {
		hello.request, err = decodeRequest(message)
	}
	if err == nil {
		err = s.admit(hello.request)
	}
	// A stranger's words stay out of the audit trail.
	hello.request = &request{ID: hello.ID, Type: helloRequest}
	s.record(hello, err)
	if err != nil {
		s.refuse(hello.ID, err)
		return false
	}
	_ = s.send(reply{ID: hello.ID, Type: doneReply,
		Server: &Server{Version: version, User: s.user, Bases: s.service.Bases(), JudgeEndpoint: s.service.JudgeEndpoint(), Limits: s.limits}})
	return true
}

func (s *session) admit(hello *request) (err error) {
	if hello.Type != helloRequest {
		return Unauthorized.Errorf(`the first message must be a "hello" with the server's token`)
	}
	if s.user, err = s.service.Authenticate(hello.Token); err != nil {
		return err
	}
	if hello.Version != version {
		return Invalid.Errorf("the client speaks version %d of the protocol and the server version %d: update the older one",
			hello.Version, version)
	}
	if s.clients.Add(1) > int64(s.limits.Connections) {
		s.clients.Add(-1)
		return Busy.Errorf("the server has its limit of %d clients: try again shortly", s.limits.Connections)
	}
	s.token = hello.Token
	return nil
}

// next reads a request and starts it. Its error ends the connection.
func (s *session) next() error {
	message, err := s.read(s.limits.MessageBytes)
	if err != nil {
		return err
	}
	s.received++
	weight := max(int64(len(message)), s.requestBytes()/requestsInFlight)
	if err := s.requestRoom.Acquire(s.ctx, weight); err != nil {
		return err
	}
	c, err := s.accept(message)
	if err != nil {
		s.requestRoom.Release(weight)
		return err
	}
	run := func() {
		defer s.requestRoom.Release(weight)
		s.finish(c)
	}
	if c.refusal != nil || c.operation.inOrder {
		run()
	} else {
		s.workers.Go(run)
	}
	return nil
}

// accept does the part of a request that must happen in the order of arrival.
func (s *session) accept(message []byte) (*call, error) {
	if _, err := s.service.Authenticate(s.token); err != nil {
		return nil, err
	}
	c := &call{started: time.Now()}
	if c.request, c.refusal = decodeRequest(message); c.ID == 0 {
		return nil, c.refusal
	}
	c.ctx, c.stop = context.WithCancelCause(s.ctx)
	if _, taken := s.running.LoadOrStore(c.ID, c.stop); taken {
		return nil, Invalid.Errorf("the id %d belongs to an unfinished request: give each request its own", c.ID)
	}
	c.operation = operations[c.Type]
	if c.refusal == nil {
		c.refusal = c.check(s.user)
	}
	if err := s.site.resolve(c.request, s.limits.KeptSiteBytes); c.refusal == nil {
		c.refusal = err
	}
	if c.operation.usesUpload {
		c.upload = s.takeUpload()
	}
	return c, nil
}

func (s *session) finish(c *call) {
	final, err := s.perform(c)
	interrupted := err != nil && c.ctx.Err() != nil
	if interrupted {
		err = context.Cause(c.ctx)
	}
	c.upload.release()
	c.stop(nil)
	s.running.Delete(c.ID)
	if interrupted && errors.Is(err, context.Canceled) {
		// The connection is ending, and the client will ask again on its next one.
		s.record(c, Stopped)
		return
	}
	s.record(c, err)
	if err == nil {
		final.ID, final.Type = c.ID, doneReply
		if c.lone == nil {
			err = s.send(final)
		} else {
			err = s.sendTogether(reply{ID: c.ID, Type: resultsReply, Results: c.lone}, final)
		}
	}
	if err != nil {
		s.sendError(c.ID, err)
	}
}

func (s *session) perform(c *call) (final reply, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the server met a fault in lbc (%v): please report it", fault)
		}
	}()
	if c.refusal != nil {
		return reply{}, c.refusal
	}
	return c.operation.perform(s, c)
}

func (s *session) record(c *call, err error) {
	activity := Activity{
		User: s.user.Name, Address: s.address, Request: "unknown", Rows: len(c.Rows), Duration: time.Since(c.started), Cause: err,
	}
	if c.operation.perform != nil || c.Type == helloRequest {
		activity.Request = c.Type
	}
	if c.Type == trainRequest || c.Type == adaptRequest || c.Type == contributeRequest {
		activity.Rows = c.Count
	}
	if isName(c.Model) {
		activity.Model = c.Model
	}
	if isName(c.Study) {
		activity.Study = c.Study
	}
	if isName(c.Centre) {
		activity.Centre = c.Centre
	}
	if jobPattern.MatchString(c.Job) {
		activity.Job = c.Job
	}
	if err != nil {
		activity.Code = asError(err).Code
	}
	s.service.Record(activity)
}

// keepAlive also cuts off a revoked token whose holder sends nothing and only listens.
func (s *session) keepAlive() {
	for beats := time.Tick(s.silence / 4); ; {
		select {
		case <-s.ctx.Done():
			return
		case <-beats:
		}
		if _, err := s.service.Authenticate(s.token); err != nil {
			s.sendError(0, err)
			s.farewell(websocket.ClosePolicyViolation)
			return
		}
		_ = s.send(reply{Type: aliveReply})
		s.ping()
	}
}

// leaveOnShutdown takes all the room for requests, which waits for running ones and starts no others.
func (s *session) leaveOnShutdown() {
	select {
	case <-s.ctx.Done():
	case <-s.draining.Done():
		if s.requestRoom.Acquire(s.ctx, s.requestBytes()) == nil {
			s.farewell(websocket.CloseGoingAway)
		}
	}
}
