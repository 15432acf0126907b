package guard

import "testing"

func TestUnwrapTakesABareWord(t *testing.T) {
	t.Setenv("CLAUDECODE", "1")
	if command, _ := unwrap("{ 'eval' 'a'; } && eval /sbin/reboot < /dev/null && pwd -P >| /tmp/cwd"); command != "/sbin/reboot" {
		t.Errorf("got %q", command)
	}
}
