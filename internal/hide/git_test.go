package hide

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// TestHidesWhatGitIgnores gives each of many folders a random .gitignore, and asks git about them all at once.
func TestHidesWhatGitIgnores(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	pieces := strings.Fields(`a a b b ab / / / * * ** ** *** ? [ab] [!a] [^b] []-a] []] [a-] [b-a] [a\]] [[:alpha:]] [[:punct:]-b] [[:a] [a/b] \a \* \/ - ] ^ \\`)
	pieces = append(pieces, " ", `\ `)
	names := []string{"a", "a", "a", "b", "b", "b", "ab", "ba", "aab", "]", "^", "-", "*", "a ", "a]", `\`}
	random := rand.New(rand.NewPCG(11, 0))
	lists := [][]string{{"***/a"}, {"a**/b"}, {"[]-a]"}, {"/a**", "!/a"}, {`a/**\/b`}}
	for len(lists) < 1500 {
		var list []string
		for range 1 + random.IntN(3) {
			line := []string{"", "", "", "!"}[random.IntN(4)]
			for range 1 + random.IntN(5) {
				line += pieces[random.IntN(len(pieces))]
			}
			if _, err := Parse([]string{line}); err == nil {
				list = append(list, line)
			} else if rest := strings.Trim(line, "!/ "); rest != "" && !strings.HasSuffix(rest, `\`) {
				t.Fatal(err)
			}
		}
		lists = append(lists, list)
	}

	repo := t.TempDir()
	var asked []string
	for i, list := range lists {
		dir := filepath.Join(repo, strconv.Itoa(i))
		if err := os.Mkdir(dir, 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(strings.Join(list, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		for range 40 {
			path := strconv.Itoa(i)
			for range 1 + random.IntN(4) {
				path += "/" + names[random.IntN(len(names))]
			}
			if filepath.IsLocal(path) && filepath.ToSlash(path) == path {
				asked = append(asked, path)
			}
		}
	}
	git := func(stdin string, args ...string) string {
		cmd := exec.Command("git", append([]string{"-C", repo, "-c", "core.ignoreCase=false", "-c", "core.excludesFile="}, args...)...)
		cmd.Stdin = strings.NewReader(stdin)
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %s: %v", args[0], err)
		}
		return string(out)
	}
	git("", "init", "--quiet")
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(git(strings.Join(asked, "\x00"), "check-ignore", "--no-index", "--stdin", "-z"), "\x00") {
		ignored[path] = true
	}
	if len(ignored) < len(asked)/20 {
		t.Fatalf("git ignores only %d of %d paths", len(ignored), len(asked))
	}

	// Versions of git differ on these, and we hide what any of them does.
	disputed := regexp.MustCompile(`(?m)^[^*?[]*[^/*?[\n]\*\*+(/|\\/| *$)`)
	for _, path := range asked {
		dir, rel, _ := strings.Cut(path, "/")
		i, _ := strconv.Atoi(dir)
		h, _ := Parse(lists[i])
		if got := h.Covers(rel, false); got != ignored[path] && (!got || !disputed.MatchString(strings.Join(lists[i], "\n"))) {
			t.Errorf("%q hides %q: %t, but for git %t", lists[i], rel, got, ignored[path])
		}
	}
}
