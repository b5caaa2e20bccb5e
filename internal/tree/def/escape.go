package def

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

var entities = map[string]string{"lt": "<", "gt": ">", "amp": "&", "quot": `"`, "apos": "'"}

// Unescape decodes the first byte or entity of raw XML text, and says how many bytes that took.
// An & that opens no entity stands for itself, as in the raw && that real files hold.
func Unescape(raw string) (text string, width int) {
	const longestEntity = len("&#x0010FFFF;")
	if raw[0] != '&' {
		return raw[:1], 1
	}
	name, _, closed := strings.Cut(raw[1:min(len(raw), longestEntity)], ";")
	if text, known := entities[name]; known && closed {
		return text, len(name) + 2
	}
	if digits, numeric := strings.CutPrefix(name, "#"); numeric && closed {
		base := 10
		if hex, isHex := strings.CutPrefix(digits, "x"); isHex {
			digits, base = hex, 16
		}
		if code, err := strconv.ParseUint(digits, base, 31); err == nil && code > 0 && utf8.ValidRune(rune(code)) {
			return string(rune(code)), len(name) + 2
		}
	}
	return "&", 1
}
