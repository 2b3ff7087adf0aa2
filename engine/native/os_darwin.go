package native

import "github.com/ijfw/ijfw-wasm/engine/native/internal/jail"

func osWrappers() []jail.Wrapper { return []jail.Wrapper{jail.SandboxExec} }

// systemPaths is what every script may read, where it exists. It leaves out
// /System/Volumes, which leads to the users' files, and the var and etc of Homebrew's two
// prefixes, which hold databases and their passwords. The two links lead to the
// selected Xcode, whatever its name.
const systemPaths = `
	/usr/bin /usr/sbin /usr/lib /usr/libexec /usr/share
	/bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /nix/store
	/Library/Apple /Library/Frameworks /Library/Developer/CommandLineTools /Applications/Xcode.app
	/var/select/developer_dir /var/db/xcode_select_link
	/opt/homebrew/Cellar /opt/homebrew/opt /opt/homebrew/lib /opt/homebrew/bin /opt/local/lib
	/opt/homebrew/etc/ca-certificates /opt/homebrew/etc/openssl@3/cert.pem /opt/homebrew/etc/openssl@3/openssl.cnf
	/usr/local/Cellar /usr/local/opt /usr/local/lib /usr/local/bin /usr/local/Frameworks
	/usr/local/etc/ca-certificates /usr/local/etc/openssl@3/cert.pem /usr/local/etc/openssl@3/openssl.cnf
	/var/db/timezone /var/db/dyld /var/select
	/etc/passwd /etc/group /etc/hosts /etc/services /etc/protocols /etc/localtime /etc/apache2/mime.types
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf`

// networkPaths is what a script with the network may read too.
const networkPaths = "/etc/resolv.conf"

func systemEnv() map[string]string {
	return map[string]string{"PATH": "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin"}
}
