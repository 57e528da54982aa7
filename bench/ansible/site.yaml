# The end state of the lab's profile, in as few tasks as Ansible allows.
- hosts: all
  become: true
  vars:
    home: /var/lib/hpcsetup/home
    cache: "http://{{ hostvars['head'].address }}:8000"
  tasks:
  - name: names and host keys
    ansible.builtin.blockinfile:
      path: "/etc/{{ item.path }}"
      block: "{{ lookup('file', inventory_dir + '/' + item.file) }}"
      insertbefore: BOF
      create: true
    loop:
    - {path: hosts, file: hosts}
    - {path: ssh/ssh_known_hosts, file: known_hosts}
  - name: account
    ansible.builtin.user: {name: hpcsetup, uid: 60600, home: "{{ home }}", shell: /bin/bash, password: "*"}
  - name: packages
    ansible.builtin.apt:
      name: "{{ packages + (compilers if inventory_hostname == 'head' else []) }}"
      install_recommends: false
  - name: MVAPICH
    ansible.builtin.shell:
      cmd: >-
        mkdir -p /opt/hpcsetup/mvapich/4.1 && /usr/lib/apt/apt-helper download-file {{ cache }}/mvapich.tar.zst /tmp/mvapich.tar.zst &&
        tar -xf /tmp/mvapich.tar.zst -C /opt/hpcsetup/mvapich/4.1 && rm /tmp/mvapich.tar.zst && sync -f /opt
      creates: /opt/hpcsetup/mvapich/4.1/bin/mpiexec
  - name: key and trust
    ansible.builtin.copy: {src: "{{ inventory_dir }}/ssh/", dest: "{{ home }}/.ssh/", owner: hpcsetup, mode: "0600"}
  - name: hostfile, limits and module
    ansible.builtin.copy: {src: "{{ inventory_dir }}/files/{{ item }}", dest: "/{{ item | dirname }}/", mode: "0644"}
    loop:
    - etc/hpcsetup/hostfile
    - etc/security/limits.d/90-hpcsetup.conf
    - usr/share/modules/modulefiles/mvapich/4.1
  - name: sshd
    ansible.builtin.copy:
      content: "MaxStartups 100:30:200\n"
      dest: /etc/ssh/sshd_config.d/00-hpcsetup.conf
      mode: "0644"
      validate: /usr/sbin/sshd -t -f %s
    notify: reload sshd
  handlers:
  - name: reload sshd
    ansible.builtin.service: {name: ssh, state: reloaded}
