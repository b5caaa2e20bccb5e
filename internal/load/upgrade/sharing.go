package upgrade

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Version 4's _autoremap does as __shared_blackboard did, but for private keys, which begin with _.

// An unseenTree is the ID of a tree that is called, and in none of the files.
type unseenTree string

func (id unseenTree) Error() string {
	return fmt.Sprintf("%q is in none of these files, so it may use keys that begin with _, which %s does not share; format its file along with this one", string(id), def.AutoRemap)
}

// definitions are the trees and the models of some files, by ID.
type definitions struct{ trees, models map[string][]*xmldoc.Element }

func definitionsIn(roots []*xmldoc.Element) definitions {
	d := definitions{map[string][]*xmldoc.Element{}, map[string][]*xmldoc.Element{}}
	for _, root := range roots {
		for tree := range root.Named(TreeTag) {
			d.trees[tree.Get(IDAttr)] = append(d.trees[tree.Get(IDAttr)], tree)
		}
		for model := range Models(root) {
			d.models[model.Get(IDAttr)] = append(d.models[model.Get(IDAttr)], model)
		}
	}
	return d
}

// definitionsOf looks in the file and its includes, and only then in the other files.
func (f *retiring) definitionsOf(id string) (trees, models []*xmldoc.Element) {
	if trees = f.near().trees[id]; trees == nil {
		trees = f.all().trees[id]
	}
	if models = f.near().models[id]; models == nil {
		models = f.all().models[id]
	}
	return trees, models
}

func (f *retiring) retireSharing(call *xmldoc.Element) {
	isShared, isAuto := isShared(call), IsTrue(call, def.AutoRemap)
	if !isShared && (!isAuto || !f.wasOld) {
		return
	}
	err := f.checkKeys(call.Get(IDAttr))
	_, isUnseen := errors.AsType[unseenTree](err)
	switch {
	case isShared && err == nil:
		f.useAutoRemap(call)
	case isShared && isAuto && isUnseen: // it is written for both versions
		f.notices.Addf(call.Pos, "%s is kept: %v", def.SharedBlackboard, err)
	case isShared:
		f.left.Addf(call.Pos, "%s is left, and BehaviorTree.CPP 4 ignores it: %v", def.SharedBlackboard, err)
	case err != nil && !isUnseen:
		f.notices.Addf(call.Pos, "version 3's %s shared every key, but %v", oldAutoRemap, err)
	}
}

func (f *retiring) useAutoRemap(call *xmldoc.Element) {
	var ignored []string
	call.Attrs = slices.DeleteFunc(call.Attrs, func(a xmldoc.Attr) bool {
		if IsPortName(a.Name) {
			ignored = append(ignored, fmt.Sprintf("%s=%q", a.Name, a.Value))
		}
		return IsPortName(a.Name) || a.Name == def.AutoRemap || a.Name == oldAutoRemap
	})
	flag := call.Attr(def.SharedBlackboard)
	flag.Name, flag.Value = def.AutoRemap, "true"
	if len(ignored) > 0 {
		f.notices.Addf(call.Pos, "removed %s, which %s ignored and %s would not", strings.Join(ignored, " "), def.SharedBlackboard, def.AutoRemap)
	}
}

// checkKeys returns nil if a tree is sure to use no private key, and so are those with which it shares its entries.
func (f *retiring) checkKeys(id string) error {
	if err, isKnown := f.verdicts[id]; isKnown {
		return err
	}
	f.verdicts[id] = nil // for a tree that calls itself
	trees, _ := f.definitionsOf(id)
	if trees == nil {
		f.verdicts[id] = unseenTree(id)
	}
	for _, tree := range trees {
		for e := range tree.Descendants() {
			if f.verdicts[id] = f.checkNodeKeys(e); f.verdicts[id] != nil {
				return f.verdicts[id]
			}
		}
	}
	return f.verdicts[id]
}

func (f *retiring) checkNodeKeys(e *xmldoc.Element) error {
	for _, key := range f.keysOf(e) {
		if strings.HasPrefix(key, "_") && key != comparedKey {
			return fmt.Errorf("%s does not share the key %s, which %v uses; give it a name that does not begin with _", def.AutoRemap, key, e.Pos)
		}
	}
	if IsSubTree(e) && (isShared(e) || IsTrue(e, def.AutoRemap)) {
		return f.checkKeys(e.Get(IDAttr))
	}
	return nil
}

// keysOf lists the keys that a node names in its own scope, by its ports, their defaults and its scripts.
func (f *retiring) keysOf(e *xmldoc.Element) (keys []string) {
	id, attrs, isOutput := TypeID(e), slices.Clone(e.Attrs), map[string]bool{}
	if IsSubTree(e) {
		id = e.Get(IDAttr)
	}
	_, models := f.definitionsOf(id)
	for _, model := range models {
		for _, port := range model.Children {
			name := port.Get(NameAttr)
			if isOutput[name] = port.Name != string(spec.Input) && !IsSubTree(e); e.Attr(name) == nil && IsPortName(name) {
				attrs = append(attrs, xmldoc.Attr{Name: name, Value: port.Get("default")})
			}
		}
	}
	for _, a := range attrs {
		key, isKey := asDef(a).Key()
		switch port := f.stockPort(e, a.Name); {
		case asDef(a).IsScript() || port.IsScript() && !isKey:
			keys = append(keys, scriptKeys(a.Value)...)
		case !IsPortName(a.Name) || IsSubTree(e) && isShared(e):
		case isKey:
			keys = append(keys, key)
		case port.IsKey() || isOutput[a.Name]: // in version 3 an output needs no braces
			keys = append(keys, strings.TrimSpace(a.Value))
		}
	}
	return keys
}

// scriptKeys takes every word of a script that it cannot read for a key.
func scriptKeys(code string) (keys []string) {
	parsed, err := script.Parse(code)
	if err != nil {
		return word.FindAllString(code, -1)
	}
	for _, use := range parsed.Uses() {
		keys = append(keys, use.Name)
	}
	return keys
}

var word = regexp.MustCompile(`[@\w]+`)
