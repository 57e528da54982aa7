package remote

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	sshknown "golang.org/x/crypto/ssh/knownhosts"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// ErrHostKeyChanged is the error for a host whose key is not the one in known_hosts.
var ErrHostKeyChanged = errors.New("its host key has changed")

// UnknownHostKey is the error for a host that known_hosts does not list.
type UnknownHostKey struct {
	Host, Type, Fingerprint string
	// File is the known_hosts file that trusting the key would add it to.
	File string
	line string
}

func (*UnknownHostKey) Error() string {
	return "its host key is not in known_hosts; run hpcsetup in a terminal to review it, or add it there yourself"
}

// knownHosts reads each set of known_hosts files once.
type knownHosts struct {
	mu  sync.Mutex
	dbs map[string]*knownhosts.HostKeyDB
}

// knownHost checks one host against its files.
type knownHost struct {
	*endpoint
	db    *knownhosts.HostKeyDB
	files []string
}

func (k *knownHosts) of(e *endpoint) (knownHost, error) {
	files := slices.Concat(e.knownHosts("userknownhostsfile"), e.knownHosts("globalknownhostsfile"))
	id := strings.Join(files, "\n")
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.dbs[id] == nil {
		db, err := readKnownHosts(files)
		if err != nil {
			return knownHost{}, err
		}
		if k.dbs == nil {
			k.dbs = map[string]*knownhosts.HostKeyDB{}
		}
		k.dbs[id] = db
	}
	return knownHost{e, k.dbs[id], files}, nil
}

// readKnownHosts passes over lines that are not keys, as ssh does. The library would refuse the file, so it gets copies without them.
func readKnownHosts(files []string) (*knownhosts.HostKeyDB, error) {
	dir, err := os.MkdirTemp("", "hpcsetup-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var copies []string
	for i, file := range files {
		text, _ := os.ReadFile(file) // one that cannot be read knows no host
		var kept []byte
		for line := range bytes.Lines(text) {
			fields := strings.Fields(string(line))
			if len(fields) > 0 && (fields[0] == "@revoked" || fields[0] == "@cert-authority") {
				fields = fields[1:]
			}
			if len(fields) >= 3 && !strings.ContainsAny(fields[0][:1], "#@") && parsePublicKey([]byte(fields[1]+" "+fields[2])) != nil {
				kept = append(kept, line...)
			}
		}
		copies = append(copies, filepath.Join(dir, strconv.Itoa(i)))
		if err := os.WriteFile(copies[i], kept, 0o600); err != nil {
			return nil, err
		}
	}
	return knownhosts.NewDB(copies...)
}

// algorithms are those of the keys on file. For a new host they lead to the key that ssh itself would show.
func (h knownHost) algorithms() []string {
	algorithms := h.db.HostKeyAlgorithms(h.keyName())
	return append(algorithms, ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
}

func (h knownHost) verify(key ssh.PublicKey) error {
	err := h.db.HostKeyCallback()(h.keyName(), &net.TCPAddr{}, key)
	name := knownhosts.Normalize(h.keyName())
	mismatch, ok := errors.AsType[*sshknown.KeyError](err)
	if !ok {
		return err
	}
	if len(mismatch.Want) > 0 {
		file, _ := strconv.Atoi(filepath.Base(mismatch.Want[0].Filename))
		return fmt.Errorf("%w, to %s; if the host was reinstalled, forget the old key with: %s", ErrHostKeyChanged, ssh.FingerprintSHA256(key),
			strings.TrimSpace(shell.Line("ssh-keygen", "-f", h.files[file], "-R", name)))
	}
	if h.get("hashknownhosts") == "yes" {
		name = sshknown.HashHostname(name)
	}
	return &UnknownHostKey{
		Host: h.name, Type: key.Type(), Fingerprint: ssh.FingerprintSHA256(key),
		File: append(h.knownHosts("userknownhostsfile"), os.DevNull)[0], line: name + " " + keyLine(key) + "\n",
	}
}

func (k *knownHosts) add(keys []*UnknownHostKey) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	clear(k.dbs)
	lines := map[string]string{}
	for _, key := range keys {
		lines[key.File] += key.line
	}
	for file, text := range lines {
		if file == os.DevNull {
			return errors.New("ssh_config keeps no known_hosts for these hosts, and hpcsetup always checks host keys; set UserKnownHostsFile to a real file")
		}
		if old, _ := os.ReadFile(file); len(old) > 0 && old[len(old)-1] != '\n' {
			text = "\n" + text
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		f, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		_, err = f.WriteString(text)
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}
