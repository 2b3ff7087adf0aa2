package native

import "github.com/ijfw/ijfw-wasm/engine/native/internal/jail"

func osWrappers() []jail.Wrapper { return []jail.Wrapper{jail.SandboxExec} }

// systemPaths is what every script may read, where it exists. It leaves out
// /System/Volumes, which leads to the users' files.
const systemPaths = `
	/usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /nix/store
	/Library/Apple /Library/Frameworks /Library/Developer/CommandLineTools /Applications/Xcode.app
	/opt/homebrew/Cellar /opt/homebrew/opt /opt/homebrew/lib /opt/homebrew/bin /opt/local/lib
	/opt/homebrew/etc/ca-certificates /opt/homebrew/etc/openssl@3/cert.pem /opt/homebrew/etc/openssl@3/openssl.cnf
	/var/db/timezone /var/db/dyld /var/select
	/etc/passwd /etc/group /etc/hosts /etc/services /etc/protocols /etc/localtime /etc/apache2/mime.types
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf`

// networkPaths is what a script with the network may read too.
const networkPaths = "/etc/resolv.conf"

func systemEnv() map[string]string {
	return map[string]string{"PATH": "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin"}
}
