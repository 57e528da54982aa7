package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/melbahja/goph"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// keyring holds the operator's keys, each read and unlocked once. They never leave the workstation.
type keyring struct {
	mu      sync.Mutex
	agents  map[string][]ssh.Signer
	sockets []net.Conn
	// files holds a *keyFile by path.
	files sync.Map
}

type keyFile struct {
	path   string
	read   sync.Once
	public ssh.PublicKey

	mu     sync.Mutex
	signer ssh.Signer
}

// signers returns the keys to offer a host. The configured ones go first, as sshd allows few tries.
func (k *keyring) signers(l *login) []ssh.Signer {
	e := l.endpoint
	held, paths := k.agentKeys(l.ctx, e), e.settings["identityfile"]
	var signers, last []ssh.Signer
	// Files that are only ssh's defaults come after the agent's keys, as they do for ssh.
	byDefault := len(paths) > 3 && slices.Contains(paths, "~/.ssh/id_ecdsa")
	for _, path := range paths {
		file := k.file(e.expand(path))
		if file.public == nil {
			continue
		}
		var signer ssh.Signer = fileSigner{file, l}
		place := &signers
		if i := slices.IndexFunc(held, sameKey(file.public)); i >= 0 {
			signer = held[i]
			held = slices.Delete(held, i, i+1)
		} else if byDefault {
			place = &last
		}
		for _, certificateFile := range append([]string{path + "-cert.pub"}, e.settings["certificatefile"]...) {
			if certificate, ok := readPublicKey(e.expand(certificateFile)).(*ssh.Certificate); ok {
				if certified, err := ssh.NewCertSigner(certificate, signer); err == nil {
					signers = append(signers, certified)
				}
			}
		}
		*place = append(*place, signer)
	}
	if e.get("identitiesonly") == "yes" {
		// An agent may hold the certificate of a configured key.
		held = slices.DeleteFunc(held, func(s ssh.Signer) bool {
			return !slices.ContainsFunc(slices.Concat(signers, last), func(own ssh.Signer) bool { return keyLine(plain(own)) == keyLine(plain(s)) })
		})
	}
	return slices.Concat(signers, held, last)
}

// plain reads an agent's key as any other.
func plain(s ssh.Signer) ssh.PublicKey {
	key, _ := ssh.ParsePublicKey(s.PublicKey().Marshal())
	return cmp.Or(key, s.PublicKey())
}

// needsToken is true of a hardware key that no agent signs with.
func (k *keyring) needsToken(ctx context.Context, e *endpoint) bool {
	return slices.ContainsFunc(e.settings["identityfile"], func(path string) bool {
		key := k.file(e.expand(path)).public
		return key != nil && strings.HasPrefix(key.Type(), "sk-") && !slices.ContainsFunc(k.agentKeys(ctx, e), sameKey(key))
	})
}

func sameKey(key ssh.PublicKey) func(ssh.Signer) bool {
	return func(s ssh.Signer) bool { return bytes.Equal(s.PublicKey().Marshal(), key.Marshal()) }
}

// agentKeys are none where no agent answers, as with ssh.
func (k *keyring) agentKeys(ctx context.Context, e *endpoint) []ssh.Signer {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if setting := e.settings["identityagent"]; len(setting) > 0 && setting[0] != "SSH_AUTH_SOCK" {
		socket = os.ExpandEnv(e.expand(setting[0]))
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, asked := k.agents[socket]; !asked {
		if k.agents == nil {
			k.agents = map[string][]ssh.Signer{}
		}
		k.agents[socket] = nil
		if conn, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
			k.sockets = append(k.sockets, conn)
			k.agents[socket], _ = agent.NewClient(conn).Signers()
		}
	}
	return slices.Clone(k.agents[socket])
}

func (k *keyring) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, socket := range k.sockets {
		socket.Close()
	}
	k.agents, k.sockets = nil, nil
}

func (k *keyring) file(path string) *keyFile {
	entry, _ := k.files.LoadOrStore(path, &keyFile{path: path})
	file := entry.(*keyFile)
	file.read.Do(func() {
		signer, err := goph.GetSigner(path, "")
		if err == nil {
			file.signer, file.public = signer, signer.PublicKey()
			return
		}
		if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
			file.public = locked.PublicKey
		}
		if file.public == nil {
			file.public = cmp.Or(readPublicKey(path+".pub"), readPublicKey(path))
		}
	})
	return file
}

func readPublicKey(path string) ssh.PublicKey {
	text, _ := os.ReadFile(path)
	return parsePublicKey(text)
}

func parsePublicKey(text []byte) ssh.PublicKey {
	key, _, _, _, _ := ssh.ParseAuthorizedKey(text) //nolint:dogsled // a file that is no key is passed over, as by ssh
	return key
}

// fileSigner asks for a key's passphrase only once a server has said that it would accept the key.
type fileSigner struct {
	*keyFile
	login *login
}

func (s fileSigner) PublicKey() ssh.PublicKey { return s.public }

func (s fileSigner) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return s.SignWithAlgorithm(random, data, "")
}

func (s fileSigner) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	defer s.login.pause()()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.signer == nil {
		_, err := s.login.pool.secrets.find(s.login.ctx, s.path, "Passphrase for "+s.path, func(passphrase string) (bool, error) {
			s.signer, _ = goph.GetSigner(s.path, passphrase)
			return s.signer != nil, nil
		})
		if err != nil {
			return nil, &refusedError{s.login.endpoint.get("user"), fmt.Sprintf("%s needs a passphrase, and %v; load it with ssh-add", s.path, err)}
		}
	}
	return s.signer.(ssh.AlgorithmSigner).SignWithAlgorithm(random, data, algorithm)
}
