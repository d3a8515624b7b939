package webhook

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	dialTimeout = 10 * time.Second
	// answerTimeout is the longest that Standard Webhooks recommends.
	answerTimeout = 30 * time.Second
	// maxAnswer bounds an answer's headers, and what is read of its body.
	maxAnswer = 32 << 10
)

// line is one connection that is kept alive. Unlike fasthttp's client it ends with a
// context, and hears a receiver that answers 413 and hangs up before the body is sent.
type line struct {
	url  *url.URL
	conn net.Conn
	in   *bufio.Reader
	out  *bufio.Writer
}

func (l *line) dial(ctx context.Context) error {
	plain := &net.Dialer{Timeout: dialTimeout}
	dial, port := plain.DialContext, "80"
	if l.url.Scheme == "https" {
		dial, port = (&tls.Dialer{NetDialer: plain}).DialContext, "443"
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(l.url.Hostname(), cmp.Or(l.url.Port(), port)))
	if err == nil {
		l.conn, l.in, l.out = conn, bufio.NewReaderSize(conn, maxAnswer), bufio.NewWriterSize(conn, 64<<10)
	}
	return err
}

func (l *line) exchange(ctx context.Context, req *fasthttp.Request, res *fasthttp.Response) error {
	if l.conn != nil {
		// The receiver may have closed it, or said 408, while it was idle.
		if err := l.try(ctx, req, res); isTimeout(err) || err == nil && res.StatusCode() != fasthttp.StatusRequestTimeout {
			return err
		}
		l.close()
	}
	if err := l.dial(ctx); err != nil {
		return err
	}
	return l.try(ctx, req, res)
}

func (l *line) try(ctx context.Context, req *fasthttp.Request, res *fasthttp.Response) error {
	conn := l.conn
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(answerTimeout)) // If it is closed, the write says so.
	sending := cmp.Or(req.Write(l.out), l.out.Flush())
	err := res.ReadLimitBody(l.in, maxAnswer)
	if sending != nil || err != nil || res.ConnectionClose() || res.StatusCode() < fasthttp.StatusOK {
		l.close()
	}
	switch {
	case err == nil || errors.Is(err, fasthttp.ErrBodyTooLarge):
		if err != nil {
			res.ResetBody()
		}
		if res.StatusCode()/100 == 2 { // It cannot have all that was not sent.
			return sending
		}
		return nil
	case isTimeout(cmp.Or(sending, err)):
		return fmt.Errorf("no answer in %s: %w", answerTimeout, cmp.Or(sending, err))
	case errors.Is(err, io.EOF):
		err = errors.New("it closed the connection without an answer")
	}
	return cmp.Or(sending, err)
}

func isTimeout(err error) bool {
	var late interface{ Timeout() bool }
	return errors.As(err, &late) && late.Timeout()
}

func (l *line) close() {
	if l.conn != nil {
		_ = l.conn.Close()
		l.conn = nil
	}
}
