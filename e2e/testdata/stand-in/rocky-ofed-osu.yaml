preset: rocky-ofed-osu
