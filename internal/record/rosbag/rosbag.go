// Package rosbag reads the messages of one topic from a ROS 2 bag, in SQLite or MCAP. It changes no file of the bag.
package rosbag

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/ticktree/ticktree/internal/record/mcap"
	"github.com/ticktree/ticktree/internal/text/plural"
)

// A Query chooses the topic.
type Query struct {
	Type  string
	Topic string // needed only if several have the type
}

type reader struct {
	Query
	take   func(data []byte) error
	topics map[string]bool // all that have the type
	count  int             // of the messages that were taken
	notes  []string
	isCut  bool // some file is

	bad     error // what take said of a message
	isFatal bool  // another message followed that one, so no power loss explains it

	zstd  *zstd.Decoder
	plain bytes.Buffer
	room  int64 // for compressed messages to expand into
}

// Read gives take each message of the topic, in the order of recording; take must not keep the data.
// The path is a bag's folder, its metadata.yaml, or one file of it. The notes say what was missing.
func Read(path string, q Query, take func(data []byte) error) (notes []string, err error) {
	r := &reader{Query: q, take: take, topics: map[string]bool{}, zstd: mcap.NewZstd(nil)}
	defer r.zstd.Close()
	files, err := r.list(path)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := r.readFile(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	if err := r.checkTopics(); err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.Join(append([]string{err.Error()}, r.notes...), "; "))
	}
	return r.notes, nil
}

func (r *reader) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// wants notes a topic. Without a choice it takes the first, and a second is an error in the end.
func (r *reader) wants(c mcap.Channel) bool {
	if c.Type != r.Type {
		return false
	}
	r.topics[c.Topic] = true
	isChosen := r.isNamed(c.Topic) || r.Topic == "" && len(r.topics) == 1
	if isChosen && c.Encoding != "cdr" {
		r.bad, r.isFatal = fmt.Errorf("%s is in the encoding %.20q, and only cdr can be read", c.Topic, c.Encoding), true
	}
	return isChosen
}

func (r *reader) isNamed(topic string) bool {
	return r.Topic != "" && strings.TrimPrefix(topic, "/") == strings.TrimPrefix(r.Topic, "/")
}

func (r *reader) isInDoubt() bool { return r.Topic == "" && len(r.topics) > 1 }

func (r *reader) checkTopics() error {
	topics := slices.Sorted(maps.Keys(r.topics))
	switch {
	case len(topics) == 0 && r.isCut:
		return fmt.Errorf("what is left of the bag has no message of the type %s", r.Type)
	case len(topics) == 0:
		return fmt.Errorf("the bag has no topic of the type %s, such as /behavior_tree_log", r.Type)
	case r.isInDoubt():
		return fmt.Errorf("%d topics have the type %s: %s; choose one with --topic", len(topics), r.Type, plural.List(topics))
	case r.Topic != "" && !slices.ContainsFunc(topics, r.isNamed):
		return fmt.Errorf("the bag has no topic %s of the type %s; it has %s", r.Topic, r.Type, plural.List(topics))
	case r.count == 0:
		return fmt.Errorf("the bag has a topic of the type %s, but no message on it", r.Type)
	}
	return nil
}

func (r *reader) message(data []byte) {
	if r.isFatal = r.bad != nil; r.isFatal || r.isInDoubt() {
		return
	}
	data, err := r.expand(data)
	if err == nil {
		err = r.take(data)
	}
	if err != nil {
		r.bad = fmt.Errorf("message %d of the topic: %w", r.count+1, err)
		return
	}
	r.count++
}

// expand goes by a message's own first bytes, since the metadata that would say may be lost. CDR never begins so.
func (r *reader) expand(data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte(zstdMagic)) {
		return data, nil
	}
	if err := r.zstd.Reset(bytes.NewReader(data)); err != nil {
		return nil, err
	}
	r.plain.Reset()
	size, err := r.plain.ReadFrom(io.LimitReader(r.zstd, mcap.MaxMessage+1))
	if r.room -= size; size > mcap.MaxMessage || r.room < 0 {
		return nil, fmt.Errorf("it expands past the limit, which is %d MiB for one message", mcap.MaxMessage>>20)
	}
	return r.plain.Bytes(), err
}

// errCut marks a file of either kind that gave what it had.
var errCut = mcap.ErrCut

func (r *reader) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	r.room = mcap.MaxExpansion(info.Size())
	before := r.count
	err = r.readContainer(file, info.Size())
	if errors.Is(err, errCut) && !r.isFatal {
		r.notef("%s gave %s of the topic before its end: %v", info.Name(), plural.Count(r.count-before, "message"), err)
		r.bad, r.isCut, err = nil, true, nil
	}
	if r.bad != nil && !r.isInDoubt() {
		return r.bad
	}
	return err
}
