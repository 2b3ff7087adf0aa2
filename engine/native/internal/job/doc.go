// Package job runs a process tree in a Windows Job Object, which limits its memory
// and its number of processes, and ends it with the host. It confines neither files
// nor the network. The package is empty on other systems.
package job
