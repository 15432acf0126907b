package tool_test

import (
	"slices"
	"strings"
	"testing"

	"wardsh/internal/classify/tool"
)

const grammar = "f|force t|type= color=? dry-run dry-run-log="

func TestParse(t *testing.T) {
	for _, c := range []struct {
		style                   tool.Style
		line, options, operands string
	}{
		{0, "-ft ext4 a", "f|force= t|type=ext4", "a"},
		{0, "-ftext4 a", "f|force= t|type=ext4", "a"},
		{0, "a --type ext4 b --type=xfs", "t|type=ext4 t|type=xfs", "a b"},
		{0, "--ty -f a", "t|type=-f", "a"},
		{0, "--dry-run a", "dry-run=", "a"},
		{0, "--color a --color=never", "color= color=never", "a"},
		{0, "--other=1 -x a", "other=1 x=", "a"},
		{0, "- -- -f", "", "- -f"},
		{0, "a -t", "t|type=", "a"},
		{tool.InOrder, "-f a -t b", "f|force=", "a -t b"},
		{tool.Exact, "--ty a", "ty=", "a"},
		{tool.OneDash, "-type a -ft b", "t|type=a ft=", "b"},
		{tool.Booleans, "--force=false -t=a", "t|type=a", ""},
		{tool.Raw, "-f -- a", "", "-f -- a"},
	} {
		args := tool.Parse(grammar, c.style, strings.Fields(c.line))
		var options []string
		for _, option := range args.Options {
			options = append(options, option.Spellings+"="+option.Value)
		}
		if strings.Join(options, " ") != c.options || strings.Join(args.Operands, " ") != c.operands {
			t.Errorf("%q gives options %q and operands %q", c.line, options, args.Operands)
		}
	}
}

func TestAnySpellingFindsAnOption(t *testing.T) {
	args := tool.Parse(grammar, 0, strings.Fields("-t a --type b -f"))
	if !args.Has("x force") || args.Has("for") || args.Has("") || args.Value("type") != "b" || !slices.Equal(args.Values("t"), []string{"a", "b"}) {
		t.Errorf("wrong answers for %v", args.Options)
	}
}

func TestOperands(t *testing.T) {
	args := tool.Parse(grammar, 0, strings.Fields("volume remove -- a b"))
	if rest, ok := args.After("vol* rm|remove"); !ok || !slices.Equal(rest, []string{"a", "b"}) {
		t.Errorf("After = %q, %v", rest, ok)
	}
	if args.Verb("vol") || args.Verb("volume remove a b c") {
		t.Error("a verb is matched whole")
	}
	if args.Dashes != 2 || args.Operand(-1) != "b" || args.Operand(4) != "" || args.Operand(-5) != "" || len(args.From(9)) != 0 {
		t.Errorf("wrong answers for %v", args)
	}
}
