package service

import (
	"path"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// maxManifestDepth bounds how far folders and kustomizations are followed into others.
const maxManifestDepth = 4

// maxManifestText is where the reading of a folder stops, so that a large one does not use up the allowance.
const maxManifestText = 1 << 20

// manifests returns the text of a manifest, of those in a folder, or of those that the folder's kustomization lists.
func manifests(c *tool.Call, name string, depth int) string {
	var all strings.Builder
	include := func(names ...string) {
		for _, name := range names {
			if all.Len() < maxManifestText {
				all.WriteString(manifests(c, name, depth+1))
			}
		}
	}
	switch {
	case depth > maxManifestDepth:
	case word.IsGlob(name):
		include(c.World().Glob(c.At(name))...)
	case c.Stat(name) != tool.Folder:
		all.WriteString(c.Content(name).Text() + "\n")
	case c.Has("k"):
		include(name+"/kustomization.yaml", name+"/kustomization.yml")
		for line := range strings.Lines(all.String()) {
			if item, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok && !strings.Contains(item, ":") {
				include(name + "/" + strings.Trim(item, `"'`))
			}
		}
	default:
		for _, entry := range c.World().Glob(c.At(name + "/" + word.Star)) {
			if tool.In(path.Ext(entry), ".yaml .yml .json") || c.Has("recursive") && c.Stat(entry) == tool.Folder {
				include(entry)
			}
		}
	}
	c.World().Spend(10 + all.Len()/64)
	return all.String()
}

func manifestValues(c *tool.Call, key string) []string {
	var values []string
	for _, file := range c.Values("f k") {
		// Only the top of an object counts: deeper kinds and namespaces are references to others.
		var top strings.Builder
		text := manifests(c, word.Glob(file), 0)
		for line := range strings.Lines(text) {
			if !strings.HasPrefix(line, "   ") {
				top.WriteString(line)
			}
		}
		values = append(values, fieldValues(c, top.String(), key)...)
	}
	return values
}
