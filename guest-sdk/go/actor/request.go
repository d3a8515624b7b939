package actor

// Request is what [Decision.Fetch] sends to an endpoint.
type Request struct {
	// Method is such as "PUT".
	Method string
	// Path is added to the endpoint's URL. It is empty, or starts with / or ?.
	// Pass users' text through url.PathEscape or url.QueryEscape. A path that
	// could leave the endpoint, as with "..", fails the turn.
	Path string
	// Body is sent as JSON, unless it is nil.
	Body any
}

// Get is a GET request, which has no body.
func Get(path string) Request { return Request{Method: "GET", Path: path} }

// Post is a POST request.
func Post(path string, body any) Request { return Request{Method: "POST", Path: path, Body: body} }
