package bridge

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const (
	defaultPatience = 2 * time.Minute
	longestPause    = 3 * time.Second
	// mostTries ends a call that loses every connection without getting further.
	mostTries = 10
	// mostLosses ends one sooner, as a lost message takes seconds to notice.
	mostLosses = 3
)

// Settings say how to reach a server.
type Settings struct {
	// URL is the server's address, as `lbc serve` prints it. Only loopback may go without TLS.
	URL string
	// Token defaults to the one in the URL's fragment.
	Token string
	// TLS may be nil, for the system's authorities.
	TLS *tls.Config
	// Patience is how long to try to reconnect. The default is two minutes.
	Patience time.Duration
	// Dropped, if set, is called when reconnecting starts.
	Dropped func()
	// silence is how long the server may send nothing. Tests shorten it.
	silence time.Duration
	// proxy, which tests set, replaces the one that the environment names.
	proxy *url.URL
}

// Client talks to a server. It is safe for concurrent use. After a dropped connection it reconnects
// and repeats whatever was unanswered, unless that keeps losing the connection. Callbacks must not call
// the client.
type Client struct {
	settings Settings
	endpoint *url.URL
	server   Server
	sites    siteEncoder
	// current holds the link, except while somebody replaces it.
	current chan *link
	// gaveUp is when reconnecting last failed, and why. Whoever holds the link may use it.
	gaveUp struct {
		at  time.Time
		err error
	}
	// alive ends with Close.
	alive context.Context
	close context.CancelFunc
}

// Dial connects and signs in. It fails at once if the server cannot be reached or refuses the token.
func Dial(ctx context.Context, settings Settings) (*Client, error) {
	endpoint, linkToken, err := parseAddress(settings.URL)
	if err != nil {
		return nil, err
	}
	settings.Token, settings.Patience = cmp.Or(settings.Token, linkToken), cmp.Or(settings.Patience, defaultPatience)
	settings.silence = cmp.Or(settings.silence, longestSilence)
	c := &Client{settings: settings, endpoint: endpoint, current: make(chan *link, 1)}
	c.alive, c.close = context.WithCancel(context.Background())
	first, err := c.connect(ctx)
	if err != nil {
		c.close()
		return nil, err
	}
	c.server = first.server
	c.current <- first
	return c, nil
}

// Server returns what the server said of itself.
func (c *Client) Server() Server {
	return c.server
}

// Close ends the connection and every call. Jobs go on.
func (c *Client) Close() {
	c.close()
}

// IsLoopback says whether a host name or address, without a port, is this machine's own.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func parseAddress(address string) (endpoint *url.URL, token string, err error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "//" + address
	}
	// Errors leave the address out, as it may hold the token.
	if endpoint, err = url.Parse(address); err != nil || endpoint.Hostname() == "" {
		return nil, "", Invalid.Errorf("the server's address is not a URL such as https://lbc.example.org:8080")
	}
	switch local := IsLoopback(endpoint.Hostname()); {
	case endpoint.Scheme == "https" || endpoint.Scheme == "wss" || endpoint.Scheme == "" && !local:
		endpoint.Scheme = "wss"
	case local && (endpoint.Scheme == "http" || endpoint.Scheme == "ws" || endpoint.Scheme == ""):
		endpoint.Scheme = "ws"
	default:
		return nil, "", Invalid.Errorf("the address must start with https:// so that the token and rows travel to %s encrypted",
			endpoint.Hostname())
	}
	fragment, _ := url.ParseQuery(endpoint.Fragment)
	path := strings.TrimSuffix(strings.TrimSuffix(endpoint.Path, "/"), "/ws") + "/ws"
	return &url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host, Path: path}, fragment.Get("token"), nil
}

func (c *Client) ask(ctx context.Context, interim func(reply), requests ...request) (reply, error) {
	return c.call(ctx, func() []request { return requests }, interim)
}

// call sends any uploads and then one request, and returns that request's final reply. It asks for
// the requests again on each new connection.
func (c *Client) call(ctx context.Context, requests func() []request, interim func(reply)) (reply, error) {
	for tries, losses := 1, 0; tries <= mostTries; tries++ {
		current, err := c.connected(ctx)
		if err != nil {
			return reply{}, err
		}
		final, err := current.exchange(ctx, requests(), func(message reply) {
			// Only these outlast the connection. Uploads, exports and profiles start again.
			if message.Type == resultsReply || message.Type == jobReply {
				tries = 0
			}
			if interim != nil {
				interim(message)
			}
		})
		if !errors.Is(err, errDropped) {
			return final, err
		}
		if err := ctx.Err(); err != nil {
			return reply{}, err
		}
		if errors.Is(err, errLost) {
			losses++
		}
		if losses == mostLosses {
			return reply{}, Unreachable.Errorf("messages to or from %s keep going missing: check that any proxy or firewall on the way "+
				"passes every websocket message, of up to %d bytes", c.endpoint.Host, c.server.Limits.MessageBytes)
		}
	}
	return reply{}, Unreachable.Errorf("the connection to %s dropped %d times during one request: "+
		"check that any proxy on the way passes long transfers and messages of %d bytes",
		c.endpoint.Host, mostTries, c.server.Limits.MessageBytes)
}

func (c *Client) connected(ctx context.Context) (*link, error) {
	var current *link
	asked := time.Now()
	select {
	case current = <-c.current:
		defer func() { c.current <- current }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if current.ctx.Err() == nil {
		return current, nil
	}
	// Calls that waited behind an attempt share its end, or each would add its own patience.
	if c.gaveUp.at.After(asked) {
		return nil, c.gaveUp.err
	}
	if c.settings.Dropped != nil && c.alive.Err() == nil {
		c.settings.Dropped()
	}
	deadline := time.Now().Add(c.settings.Patience)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, longestPause) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-c.alive.Done():
			return nil, net.ErrClosed
		}
		next, err := c.connect(ctx)
		if err == nil {
			current = next
			return next, nil
		}
		if !errors.Is(err, Unreachable) && !errors.Is(err, Busy) || time.Now().After(deadline) {
			c.gaveUp.at, c.gaveUp.err = time.Now(), err
			return nil, err
		}
	}
}
