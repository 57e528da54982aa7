package audit

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// index holds a repository's versions of each package. Signatures are not checked here: nothing is installed from it.
type index map[string][]string

const maxIndex = 1 << 30

func readIndex(ctx context.Context, source steps.Source, manager string) (index, error) {
	base := strings.TrimSuffix(source.URL, "/") + "/"
	if manager == "dnf" {
		return readRPMIndex(ctx, base)
	}
	if suite, component, _ := strings.Cut(source.Suite, " "); component != "" {
		base += "dists/" + suite + "/" + component + "/binary-amd64/" // only Intel's is laid out so
	}
	text, err := readGzip(ctx, base+"Packages.gz")
	packages, name := index{}, ""
	for line := range strings.Lines(string(text)) {
		if field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field == "Package" {
			name = value
		} else if field == "Version" {
			packages[name] = append(packages[name], value)
		}
	}
	return packages, err
}

func readRPMIndex(ctx context.Context, base string) (index, error) {
	var repomd struct {
		Data []struct {
			Type     string `xml:"type,attr"`
			Location struct {
				Href string `xml:"href,attr"`
			} `xml:"location"`
		} `xml:"data"`
	}
	text, err := store.Read(ctx, base+"repodata/repomd.xml", maxIndex)
	if err == nil {
		err = xml.Unmarshal(text, &repomd)
	}
	if err != nil {
		return nil, err
	}
	for _, data := range repomd.Data {
		if data.Type == "primary" {
			return readPrimary(ctx, base+data.Location.Href)
		}
	}
	return nil, errors.New("its repomd.xml lists no packages")
}

func readPrimary(ctx context.Context, url string) (index, error) {
	var primary struct {
		Packages []struct {
			Name    string `xml:"name"`
			Version struct {
				Version string `xml:"ver,attr"`
				Release string `xml:"rel,attr"`
			} `xml:"version"`
		} `xml:"package"`
	}
	text, err := readGzip(ctx, url)
	if err == nil {
		err = xml.Unmarshal(text, &primary)
	}
	packages := index{}
	for _, p := range primary.Packages {
		packages[p.Name] = append(packages[p.Name], p.Version.Version+"-"+p.Version.Release)
	}
	return packages, err
}

func readGzip(ctx context.Context, url string) ([]byte, error) {
	packed, err := store.Read(ctx, url, maxIndex)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, maxIndex))
}
