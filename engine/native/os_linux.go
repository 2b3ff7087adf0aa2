package native

import "github.com/ijfw/ijfw-wasm/engine/native/internal/jail"

func osWrappers() []jail.Wrapper {
	return []jail.Wrapper{jail.Bwrap, jail.Nsjail, jail.Landlock, jail.Firejail}
}

// systemPaths is what every script may read, where it exists. Of /etc it has what
// programs need, and nothing that holds passwords or keys.
const systemPaths = `
	/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store
	/home/linuxbrew/.linuxbrew/Cellar /home/linuxbrew/.linuxbrew/lib /home/linuxbrew/.linuxbrew/opt
	/etc/alternatives /etc/ld.so.cache /etc/ld-musl-x86_64.path /etc/ld-musl-aarch64.path
	/etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts /etc/host.conf /etc/services /etc/protocols
	/etc/localtime /etc/timezone /etc/locale.alias /etc/os-release /etc/debian_version
	/etc/mime.types /etc/magic /etc/fonts /etc/terminfo /etc/matplotlibrc
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ca-certificates /etc/crypto-policies
	/etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/cert.pem /etc/pki/tls/openssl.cnf`

// networkPaths is what a script with the network may read too.
const networkPaths = "/etc/resolv.conf /etc/gai.conf"

func systemEnv() map[string]string { return map[string]string{"PATH": "/usr/local/bin:/usr/bin:/bin"} }
