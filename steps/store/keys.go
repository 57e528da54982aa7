package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
)

// Keys returns, in armour, those of a repository's keys that the catalog pins; all of them, where the lock pins the file.
func Keys(ctx context.Context, source steps.Source) (string, error) {
	var pinned strings.Builder
	var others []string
	var failure error
	for _, file := range source.KeyFiles {
		text, err := readKeyFile(ctx, file)
		failure = cmp.Or(failure, err)
		for _, key := range splitKeys(text) {
			if source.Fingerprints != nil && !slices.ContainsFunc(source.Fingerprints, key.is) {
				others = append(others, key.fingerprint)
			} else if err := key.write(&pinned); err != nil {
				return "", fmt.Errorf("the key %s of the %s repository is damaged: %w", key.fingerprint, source.Name, err)
			}
		}
	}
	switch {
	case pinned.Len() > 0 || len(source.KeyFiles) == 0:
		return pinned.String(), nil
	case failure != nil:
		return "", failure
	}
	return "", fmt.Errorf("%s holds the wrong key (%s), so nothing is taken from the %s repository; if the vendor has announced a new key, put its fingerprint in your site's catalog",
		Redacted(source.KeyFiles[0].URL), cmp.Or(strings.Join(others, ", "), "none at all"), source.Name)
}

func readKeyFile(ctx context.Context, file profiles.Download) ([]byte, error) {
	if file.SHA256 == "" {
		return Read(ctx, file.URL, 1<<20)
	}
	path, err := download(ctx, file)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// key is a public key as it was published. Vendors' old ones use digests that a strict reader would drop them for.
type key struct {
	fingerprint string
	packets     bytes.Buffer
	hasSubkeys  bool
}

// is also takes the last 16 digits alone.
func (k *key) is(fingerprint string) bool {
	fingerprint = strings.ToUpper(strings.ReplaceAll(fingerprint, " ", ""))
	return len(fingerprint) >= 16 && strings.HasSuffix(k.fingerprint, fingerprint)
}

// splitKeys reads a binary file, or any number of armoured blocks.
func splitKeys(text []byte) (keys []*key) {
	const begin, publicKey, subkey = "-----BEGIN PGP PUBLIC KEY BLOCK-----", 6, 14
	for i, piece := range bytes.Split(text, []byte(begin)) {
		packets := packet.NewOpaqueReader(bytes.NewReader(piece))
		if block, err := armor.Decode(strings.NewReader(begin + string(piece))); i > 0 && err == nil {
			packets = packet.NewOpaqueReader(block.Body)
		}
		current := &key{}
		for next, err := packets.Next(); err == nil; next, err = packets.Next() {
			if next.Tag == publicKey {
				current = &key{}
				parsed, _ := next.Parse()
				if public, ok := parsed.(*packet.PublicKey); ok {
					current.fingerprint, keys = fmt.Sprintf("%X", public.Fingerprint), append(keys, current)
				}
			}
			current.hasSubkeys = current.hasSubkeys || next.Tag == subkey
			_ = next.Serialize(&current.packets) // to memory
		}
	}
	return keys
}

// write gives each key a block of its own, as rpm reads only the first of a block.
func (k *key) write(to *strings.Builder) error {
	// A fingerprint does not cover subkeys, and older rpm does not check that they belong.
	if _, err := openpgp.ReadKeyRing(bytes.NewReader(k.packets.Bytes())); k.hasSubkeys && err != nil {
		return err
	}
	block, err := armor.Encode(to, openpgp.PublicKeyType, nil)
	if err == nil {
		_, _ = block.Write(k.packets.Bytes())
		err = block.Close()
	}
	to.WriteString("\n")
	return err
}
