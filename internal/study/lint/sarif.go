package lint

import (
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

type object = map[string]any

// WriteSARIF writes findings as a SARIF 2.1.0 log from a version of bt.
func WriteSARIF(w io.Writer, found []Finding, version string) error {
	var names []string
	described, results := []object{}, []object{}
	for _, f := range Ungroup(found) { // a reader follows each place by itself, from one commit to the next
		if !slices.Contains(names, f.Rule) {
			names, described = append(names, f.Rule), append(described, sarifRule(f.Rule))
		}
		results = append(results, sarifResult(f, slices.Index(names, f.Rule)))
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":             object{"driver": object{"name": "bt check", "version": version, "rules": described}},
			"columnKind":       "unicodeCodePoints",
			"newlineSequences": []string{"\r\n", "\n", "\r"},
			"results":          results,
		}},
	})
}

func sarifRule(name string) object {
	help := map[string]string{
		loadRule:    "A file cannot be loaded, or does not load as it was meant.",
		commentRule: "A " + directive + " comment names no rule.",
	}[name]
	if r, err := ruleNamed(name); err == nil {
		help = r.help
	}
	described := object{"id": name, "shortDescription": object{"text": name}, "fullDescription": object{"text": help}, "help": object{"text": help}}
	if explained, err := Explain(name); err == nil {
		described["help"] = object{"text": explained}
	}
	return described
}

func sarifResult(f Finding, ruleIndex int) object {
	result := object{"ruleId": f.Rule, "ruleIndex": ruleIndex, "level": f.Severity, "message": sarifMessage(f.Message)}
	if f.File != "" {
		result["locations"] = []object{{"physicalLocation": sarifPlace(f.Range)}}
	}
	var related, replacements []object
	for _, r := range f.Related {
		if r.File != "" {
			related = append(related, object{"id": len(related) + 1, "physicalLocation": sarifPlace(r.Range), "message": sarifMessage(r.Message)})
		}
	}
	if related != nil {
		result["relatedLocations"] = related
	}
	if f.Fix != nil && len(f.Fix.Edits) > 0 {
		for _, e := range f.Fix.Edits {
			replacements = append(replacements, object{"deletedRegion": sarifRegion(e.Range), "insertedContent": object{"text": e.NewText}})
		}
		result["fixes"] = []object{{
			"description":     sarifMessage(f.Fix.Title),
			"artifactChanges": []object{{"artifactLocation": sarifFile(f.Fix.Edits[0].File), "replacements": replacements}},
		}}
	}
	return result
}

// In a message, [text](target) is a link. Braces mark a placeholder only where there are arguments.
var escapeLinks = strings.NewReplacer("](", `\](`)

func sarifMessage(text string) object { return object{"text": escapeLinks.Replace(text)} }

func sarifPlace(r Range) object {
	place := object{"artifactLocation": sarifFile(r.File)}
	if r.Line > 0 {
		place["region"] = sarifRegion(r)
	}
	return place
}

func sarifRegion(r Range) object {
	if r.Column == 0 {
		return object{"startLine": r.Line}
	}
	return object{"startLine": r.Line, "startColumn": r.Column, "endLine": r.EndLine, "endColumn": r.EndColumn}
}

func sarifFile(name string) object {
	uri := url.URL{Path: filepath.ToSlash(name)}
	if filepath.IsAbs(name) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return object{"uri": uri.String()}
}
