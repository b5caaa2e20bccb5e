package lint

import (
	"strings"
	"sync"
)

// mostRemembered bounds the memory of a language server, which sees every spelling that is typed.
const mostRemembered = 4096

// remembered returns a function that gives f's answers, and works out each once. Goroutines may share it.
func remembered(f func(string) string) func(string) string {
	var mu sync.Mutex
	answers := map[string]string{}
	return func(question string) string {
		mu.Lock()
		defer mu.Unlock()
		answer, known := answers[question]
		if !known {
			if len(answers) == mostRemembered {
				clear(answers)
			}
			question = strings.Clone(question) // or it would keep its whole file
			answer = f(question)
			answers[question] = answer
		}
		return answer
	}
}
