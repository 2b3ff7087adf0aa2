package confine

import (
	"reflect"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for _, tc := range []struct {
		config  Config
		refused string
	}{
		{Config{Writable: []string{"/a"}, ReadOnly: []string{"/a/b"}}, `"/a/b"`},
		{Config{Writable: []string{"/a"}, Masked: []string{"/a/b"}}, `"/a/b"`},
		{Config{Writable: []string{"/"}}, `"/dev"`},
		{Config{Writable: []string{"/a"}, ReadOnly: []string{"/a", "/ab"}}, ""},
		{Config{Writable: []string{"/a/b/c"}, ReadOnly: []string{"/a"}, Masked: []string{"/a/b"}}, ""},
	} {
		err := tc.config.Check()
		if (err != nil) != (tc.refused != "") || err != nil && !strings.Contains(err.Error(), tc.refused) {
			t.Errorf("%+v: got %v, want a refusal of %q", tc.config, err, tc.refused)
		}
	}
}

func TestArgumentsKeepAnyPath(t *testing.T) {
	want := &Config{ReadOnly: []string{"/a=b", "/\xff\n"}, Writable: []string{"/--"}, Masked: []string{"/m"}, Network: true, Dir: "/d", ABI: 3}
	argv := []string{"/bin/x", "--", "rw=/"}
	got, gotArgv, err := decode(want.encode(argv))
	if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotArgv, argv) {
		t.Errorf("got %+v, %q, %v", got, gotArgv, err)
	}
}
