package remote

import (
	"crypto/ed25519"
	"encoding/pem"
	"strings"

	"github.com/melbahja/goph"
	"golang.org/x/crypto/ssh"
)

// KeyPair is a user's key for logging in from node to node, as OpenSSH's files hold it.
type KeyPair struct{ Public, Private string }

// NewKeyPair makes an ed25519 key.
func NewKeyPair() (KeyPair, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return KeyPair{}, err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return KeyPair{}, err
	}
	return ParseKeyPair(string(pem.EncodeToMemory(block)))
}

// ParseKeyPair reads a private key.
func ParseKeyPair(private string) (KeyPair, error) {
	signer, err := goph.GetSignerForRawKey([]byte(private), "")
	if err != nil {
		return KeyPair{}, err
	}
	return KeyPair{Public: keyLine(signer.PublicKey()), Private: private}, nil
}

// keyLine writes a key, or the key inside a certificate, as known_hosts and authorized_keys do.
func keyLine(key ssh.PublicKey) string {
	if certificate, ok := key.(*ssh.Certificate); ok {
		key = certificate.Key
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}
