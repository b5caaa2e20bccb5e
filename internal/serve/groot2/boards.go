package groot2

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/ticktree/ticktree/internal/record"
)

// maxBoards caps the bytes of a blackboard reply that a client decodes.
const maxBoards = 4 << 20

// boardNames lists the names by which a tree's blackboards are asked for. The main tree's is first.
func boardNames(tree []byte) (names []string) {
	for decoder, depth := xml.NewDecoder(bytes.NewReader(tree)), 0; ; {
		token, err := decoder.RawToken()
		if err != nil {
			return names
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth == 2 && token.Name.Local == "BehaviorTree" {
				attrs := map[string]string{}
				for _, a := range token.Attr {
					attrs[a.Name.Local] = a.Value
				}
				names = append(names, cmp.Or(attrs["_fullpath"], attrs["ID"]))
			}
		case xml.EndElement:
			depth--
		}
	}
}

// encodeBoards answers a request for some of the named boards. Entries are named as in a trace.
func encodeBoards(names []string, entries map[string]any, request string) ([]byte, error) {
	main, subtrees := map[string]any{}, map[string]map[string]any{}
	for _, name := range names[1:] {
		subtrees[name] = map[string]any{}
	}
	for name, v := range entries {
		board, key := main, name
		for i := range len(name) {
			if name[i] == '/' && subtrees[name[:i]] != nil {
				board, key = subtrees[name[:i]], name[i+1:]
			}
		}
		if board[key] = v; v == true {
			board[key] = 1
		} else if v == false {
			board[key] = 0
		}
	}
	reply := map[string]any{}
	for name := range strings.SplitSeq(request, ";") {
		switch board := subtrees[name]; {
		case name == names[0]:
			reply[name] = nilIfEmpty(main)
		case board != nil && name == rootBoard:
			return nil, errors.New("a subtree named ROOT cannot be told from the outermost blackboard")
		case board != nil:
			reply[name], reply[rootBoard] = nilIfEmpty(board), nilIfEmpty(main)
		}
	}
	return appendValue(nil, nilIfEmpty(reply)), nil
}

func nilIfEmpty(m map[string]any) any {
	if len(m) == 0 {
		return nil
	}
	return m
}

// appendValue takes what record.Plain gives.
func appendValue(out []byte, v any) []byte {
	switch v := v.(type) {
	case bool:
		return msgp.AppendBool(out, v)
	case string:
		return msgp.AppendString(out, strings.ToValidUTF8(v, "\uFFFD"))
	case int:
		return appendValue(out, int64(v))
	case int64:
		if v >= 0 {
			return msgp.AppendUint64(out, uint64(v))
		}
		return msgp.AppendInt64(out, v)
	case float64:
		return msgp.AppendFloat(out, v)
	case json.Number:
		if n, err := strconv.ParseUint(string(v), 10, 64); err == nil {
			return msgp.AppendUint64(out, n)
		} else if n, err := v.Int64(); err == nil {
			return msgp.AppendInt64(out, n)
		}
		x, _ := v.Float64() // out of range, it is an infinity
		return msgp.AppendFloat(out, x)
	case []any:
		out = msgp.AppendArrayHeader(out, uint32(len(v)))
		for _, item := range v {
			out = appendValue(out, item)
		}
		return out
	case map[string]any:
		out = msgp.AppendMapHeader(out, uint32(len(v)))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out = appendValue(appendValue(out, key), v[key])
		}
		return out
	}
	return msgp.AppendNil(out)
}

// decodeBoards returns the entries that are set, named as in a trace. Those of a board outside
// the main tree's get an @ in front.
func decodeBoards(main string, data []byte) (map[string]any, error) {
	if len(data) > maxBoards {
		return nil, fmt.Errorf("they take %d bytes, and the cap is %d", len(data), maxBoards)
	}
	if _, err := msgp.Skip(data); err != nil { // it allocates nothing, whatever sizes are claimed
		return nil, err
	}
	decoded, _, err := msgp.ReadIntfBytes(data)
	if err != nil {
		return nil, err
	}
	boards, _ := decoded.(map[string]any)
	own, _ := boards[main].(map[string]any)
	entries := map[string]any{}
	for name, board := range boards {
		board, _ := board.(map[string]any)
		for key, v := range board {
			_, isOwn := own[key]
			switch {
			case v == nil, name != main && name == rootBoard && isOwn:
				continue
			case name == main:
			case name == rootBoard:
				key = "@" + key
			default:
				key = name + "/" + key
			}
			entries[key] = record.Plain(v)
		}
	}
	return entries, nil
}
