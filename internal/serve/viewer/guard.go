package viewer

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// exposedKey marks the context of a server that listens on more than loopback.
type exposedKey struct{}

// isLocal reports whether a request came over loopback, and not by way of a proxy.
func isLocal(r *http.Request) bool {
	return isLoopback(r.RemoteAddr) && r.Context().Value(exposedKey{}) == nil &&
		r.Header.Get("Forwarded") == "" && r.Header.Get("X-Forwarded-For") == ""
}

// isLoopback takes a host with or without a port. It resolves no names.
func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && ip.Unmap().IsLoopback() || strings.EqualFold(host, "localhost")
}

// checkSite keeps other sites out. One whose name was made to resolve to loopback shows in the Host;
// on other addresses, where any name may be the machine's, it lacks the token.
func checkSite(r *http.Request) error {
	if isLocal(r) && !isLoopback(r.Host) {
		return refuse(http.StatusForbidden, "the Host of a request over loopback must be localhost or a loopback address")
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if u, err := url.Parse(origin); err != nil || u.Host == "" || !strings.EqualFold(u.Host, r.Host) {
			return refuse(http.StatusForbidden, "requests from another origin are refused")
		}
	}
	return nil
}

// hasToken also takes a token as it stood in the page's address, since a header cannot hold every text.
// There a plus is a space if the token was escaped, and itself if it was pasted.
func (v *Viewer) hasToken(r *http.Request) bool {
	given, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !ok {
		return v.isToken(r.URL.Query().Get("token"))
	}
	escaped, _ := url.QueryUnescape(given) // "" is no token
	pasted, _ := url.PathUnescape(given)
	return v.isToken(given) || v.isToken(escaped) || v.isToken(pasted)
}

// isToken compares digests, so that the time taken tells nothing, not even the length.
func (v *Viewer) isToken(given string) bool {
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(v.token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

var errNoToken = refuse(http.StatusUnauthorized, "this needs the token: open the address that ends in ?token=…")

// A refusal is an error with a status other than 400.
type refusal struct {
	status  int
	message string
}

func refuse(status int, message string) error { return &refusal{status, message} }

func (r *refusal) Error() string { return r.message }
