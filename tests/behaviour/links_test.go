package behaviour

import (
	"os"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestOwnLinksStayInTheirSession(t *testing.T) {
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		a := sit(t, runner, language, policy.Policy{})
		a.do(both{"import os; open('f', 'w').write('text'); os.symlink('f', 'one')", "fs.writeFileSync('f', 'text'); fs.symlinkSync('f', 'one')"})
		b := a.fork()
		b.do(both{"os.rename('one', 'two')", "fs.renameSync('one', 'two')"})
		a.want(both{"' '.join([*os.listdir(), os.readlink('one')])", "[...fs.readdirSync('.'), fs.readlinkSync('one')].join(' ')"}, "'f one f'")
		b.want(both{"' '.join([*os.listdir(), open('two').read()])", "[...fs.readdirSync('.'), fs.readFileSync('two')].join(' ')"}, "'f two text'")
	})
}

func TestOwnLinksAreNotKept(t *testing.T) {
	req := python("import os; open('f', 'w').write('text'); os.symlink('f', 'soft'); os.link('f', 'hard')")
	if res := run(t, req); !res.OK() || len(res.Warnings) > 0 {
		t.Error(describe(res))
	}
	req.OutDir, req.ReturnFiles = t.TempDir(), true
	res := run(t, req)
	kept, err := os.ReadDir(req.OutDir)
	must(t, err)
	if len(kept) != 2 || len(res.Files) != 2 || read(t, req.OutDir, "hard") != "text" || !strings.Contains(strings.Join(res.Warnings, ""), `"/scratch/soft"`) {
		t.Error(kept, describe(res))
	}
}

func TestALinkInTheProjectIsRefusedWithAHint(t *testing.T) {
	both{"import os; os.symlink('a', '/project/b')", "require('fs').symlinkSync('a', '/project/b')"}.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy = policy.Policy{ProjectRoot: folder(t, "a", ""), Overlay: true}
		if res := run(t, req); res.OK() || !strings.Contains(strings.Join(res.Warnings, ""), "only in /scratch and /tmp") {
			t.Error(describe(res))
		}
	})
}

func TestProgramsDoNotStartBesideOwnLinks(t *testing.T) {
	p := allowing(t, "", "true")
	res := run(t, under(p, python("import os, subprocess; os.symlink('a', '/tmp/b'); subprocess.run('true', check=True)")))
	if !res.OK() || !strings.Contains(strings.Join(res.Warnings, ""), "do not see the symbolic links") {
		t.Error(describe(res))
	}
	wantFailure(t, under(p, python("import os, subprocess; os.symlink('a', 'b'); subprocess.run('true')")), `its folder holds "/scratch/b"`)
}
