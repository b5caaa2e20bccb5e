package live

// Withheld says why a client does not ask another program for something, in sentences for the user.
// A field is empty if the client does ask.
type Withheld struct {
	Transitions string `json:"transitions,omitempty"`
	Entries     string `json:"entries,omitempty"`
	AfterHooks  string `json:"afterHooks,omitempty"`
}
