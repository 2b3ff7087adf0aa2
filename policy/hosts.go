package policy

import "fmt"

// HostHeader is a header, usually a secret, that is added to each request to a host. It
// takes the place of any that the script sends under that name.
type HostHeader struct {
	// Host is written as in [Policy.AllowHosts]. It allows nothing by itself.
	Host string

	// Name is the header's, such as "Authorization".
	Name string

	// Value is left out when a HostHeader is printed, or encoded as JSON.
	Value string `json:"-"`
}

func (h HostHeader) String() string { return fmt.Sprintf("%s=%s: ***", h.Host, h.Name) }

// GoString is String, so that %#v shows no secret either.
func (h HostHeader) GoString() string { return h.String() }
